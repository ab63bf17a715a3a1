{{- range list
  (dict "name" "postgres" "image" .Values.postgresImage "port" 5432 "data" "/var/lib/postgresql" "secret" "POSTGRES_PASSWORD" "args" (list "postgres"))
  (dict "name" "nats" "image" .Values.natsImage "port" 4222 "data" "/data" "secret" "TOKEN" "args" (list "--jetstream" "--store_dir=/data" "--auth=$(TOKEN)")) }}
---
apiVersion: v1
kind: Service
metadata:
  name: analyst-trial-{{ .name }}
spec:
  ports: [{port: {{ .port }}}]
  selector: {app.kubernetes.io/name: analyst-trial-{{ .name }}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: analyst-trial-{{ .name }}
spec:
  serviceName: analyst-trial-{{ .name }}
  selector:
    matchLabels: {app.kubernetes.io/name: analyst-trial-{{ .name }}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: analyst-trial-{{ .name }}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: {{ .name }}
          image: {{ quote .image }}
          args: {{ toJson .args }}
          env:
            - name: {{ .secret }}
              valueFrom:
                secretKeyRef: {name: analyst-trial, key: {{ .secret }}}
          readinessProbe:
            tcpSocket: {port: {{ .port }}}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: data, mountPath: {{ .data }}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: {{ $.Values.storage }}}
{{- end }}
