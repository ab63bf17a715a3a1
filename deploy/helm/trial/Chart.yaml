apiVersion: v2
name: analyst-trial
description: One PostgreSQL and one NATS for trying analyst. They have no backup and no spare.
version: 0.1.0
