# From the repository's root: docker build --file docker/Dockerfile --tag rrwd .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /image/rrwd ./cmd/rrwd \
    && install -d -m 1777 /image/tmp \
    && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt

# Only the program, a folder for its scratch files, and certificates for sslmode=verify-full.
FROM scratch
COPY --from=build /image /
USER 65532:65532
ENV RRWD_LISTEN=:8420
EXPOSE 8420
ENTRYPOINT ["/rrwd"]
CMD ["serve"]
