"""Builds the marts. dbt reports its own runs, under this task's."""

from pathlib import Path

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("nightly", schedule=None):
    BashOperator(
        task_id="dbt",
        bash_command="dbt-ol build",
        cwd=str(Path(__file__).parent.parent / "dbt"),
        env={"OPENLINEAGE_PARENT_ID": "{{ macros.OpenLineageProviderPlugin.lineage_parent_id(task_instance) }}"},
        append_env=True,
    )
