postgresImage: postgres:18
natsImage: nats:2.12-alpine
# The size of each one's volume.
storage: 2Gi
