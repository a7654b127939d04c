apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "headwater.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  # A newer version migrates the store, so no older one may still be running.
  strategy:
    type: Recreate
  selector:
    matchLabels: {{- include "headwater.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "headwater.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ toYaml .Values.config | sha256sum | quote }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      imagePullSecrets: {{- toYaml .Values.imagePullSecrets | nindent 8 }}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      {{- if not (dig "access" "oidc" "" .Values.config) }}
      # The server does not start without a key. This gives a place to make one, so that it is never in a log.
      initContainers:
        - name: first-key
          command:
            - sh
            - -c
            - trap 'exit 1' TERM; until headwater keys list --json | grep -q '"role"'; do echo "Waiting for the first key."; sleep 5; done
          {{- include "headwater.container" . | nindent 10 }}
      {{- end }}
      containers:
        - name: headwater
          {{- include "headwater.container" . | nindent 10 }}
          ports:
            - { name: http, containerPort: 5000 }
          # There is no liveness probe: a large scan delays answers, and a restart does not bring a store back.
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
      volumes:
        - name: config
          configMap:
            name: {{ .Release.Name }}
        - name: tmp
          emptyDir: {}
