# One server on SQLite. docs/administrator.md has the commands.
name: keyreel
services:
  server:
    build: {context: ../.., dockerfile: deploy/docker/Dockerfile}
    ports: ["7533:7533", "7534:7534"]
    volumes: ["data:/var/lib/keyreel"]
    tmpfs: [/tmp]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 30s
volumes:
  data:
