# The gym is the same image with another command: docker run -p 127.0.0.1:8000:8000 analyst gym
spec_version: 1
name: sql_data_analyst
type: space
runtime: docker
app: analyst gym
port: 8000
