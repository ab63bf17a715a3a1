{{- $part := dict "root" . "values" .Values.api }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "analyst.name" . }}-migrate
  labels: {{- include "analyst.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 5
  template:
    metadata:
      labels: {{- include "analyst.labels" . | nindent 8 }}
        app.kubernetes.io/component: migrate
    spec:
      restartPolicy: Never
      {{- include "analyst.pod" $part | nindent 6 }}
      containers:
        - name: migrate
          args: [migrate]
          {{- include "analyst.container" $part | nindent 10 }}
          env: {{- include "analyst.secretEnv" (list "DATABASE_URL" .Values.database.secret) | indent 12 }}
          volumeMounts: {{- include "analyst.extra" (list "extraVolumeMounts" $part) | default " []" | indent 12 }}
      volumes: {{- include "analyst.extra" (list "extraVolumes" $part) | default " []" | indent 8 }}
