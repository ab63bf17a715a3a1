apiVersion: v2
name: analyst
description: A data analyst that a company runs as a service
version: 0.1.0
kubeVersion: ">=1.30.0-0"
