# For use with the chart deploy/helm/trial, which makes this Secret.
database: {secret: analyst-trial}
nats: {secret: analyst-trial}
warehouse: {secret: analyst-trial, demo: true}
api: {replicas: 1}
worker: {replicas: 1}
