{{- define "headwater.labels" -}}
app.kubernetes.io/name: headwater
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "headwater.container" -}}
image: {{ required "Set image to the one that you built from the Dockerfile." .Values.image | quote }}
envFrom:
  - secretRef:
      name: {{ .Values.secret | quote }}
env:
  # Named apart, so that a Secret without it stops the pod instead of leaving it a store of its own.
  - name: HEADWATER_DB
    valueFrom:
      secretKeyRef:
        name: {{ .Values.secret | quote }}
        key: HEADWATER_DB
resources: {{- toYaml .Values.resources | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
volumeMounts:
  - { name: config, mountPath: /data, readOnly: true }
  - { name: tmp, mountPath: /tmp }
{{- end }}
