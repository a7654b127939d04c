apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "headwater.labels" . | nindent 4 }}
data:
  headwater.yaml: | {{- toYaml .Values.config | nindent 4 }}
