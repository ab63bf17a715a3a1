{{- $kept := (lookup "v1" "Secret" .Release.Namespace "analyst-trial").data | default dict }}
{{- $admin := get $kept "POSTGRES_PASSWORD" | b64dec | default (randAlphaNum 32) }}
{{- $reader := get $kept "ANALYST_DEMO_PASSWORD" | b64dec | default (randAlphaNum 32) }}
{{- $token := get $kept "TOKEN" | b64dec | default (randAlphaNum 32) }}
{{- $postgres := printf "analyst-trial-postgres.%s.svc" .Release.Namespace }}
apiVersion: v1
kind: Secret
metadata:
  name: analyst-trial
  annotations:
    helm.sh/resource-policy: keep # The volumes outlive the release, and want the same passwords.
stringData:
  POSTGRES_PASSWORD: {{ quote $admin }}
  ANALYST_DEMO_PASSWORD: {{ quote $reader }}
  TOKEN: {{ quote $token }}
  DATABASE_URL: postgres://postgres:{{ $admin }}@{{ $postgres }}/postgres?sslmode=disable
  WAREHOUSE_URL: postgres://demo_reader:{{ $reader }}@{{ $postgres }}/demo?sslmode=disable
  NATS_URL: nats://{{ $token }}@analyst-trial-nats:4222
