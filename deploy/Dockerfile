# From the repository's root: docker build -f deploy/Dockerfile -t analyst .
# Debian in both stages, because the SQL parser needs glibc's thread stacks.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN go build -trimpath -ldflags "-s -w -X analyst/internal/app.release=${VERSION}" -o /analyst ./cmd/analyst

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /analyst /usr/local/bin/analyst
# A volume mounted here takes this owner, so that `analyst demo` can write its context.
RUN install -d -o 65532 -g 65532 /demo
USER 65532:65532
ENV ANALYST_LISTEN=:8000
EXPOSE 8000 9090
ENTRYPOINT ["analyst"]
CMD ["api"]
