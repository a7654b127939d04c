# lineage: reads mart.sales, kafka:clicks
run # lineage: writes s3://out/report
