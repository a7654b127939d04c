apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "headwater.labels" . | nindent 4 }}
spec:
  selector: {{- include "headwater.labels" . | nindent 4 }}
  ports:
    - { name: http, port: 5000, targetPort: http }
