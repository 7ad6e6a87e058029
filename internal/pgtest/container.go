package pgtest

import (
	"context"
	"errors"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/modules/postgres"
)

const image = "postgres:18-alpine"

func dockerRuns(ctx context.Context) bool {
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return false
	}
	defer provider.Close()
	return provider.Health(ctx) == nil
}

func startContainer(ctx context.Context) (*server, error) {
	container, err := postgres.Run(ctx, image,
		testcontainers.WithCmdArgs("-c", "max_connections=300", "-c", "jit=off"),
		postgres.BasicWaitStrategies())
	remove := func() error { return testcontainers.TerminateContainer(container) }
	if err != nil {
		return nil, errors.Join(err, remove())
	}
	dsn, err := container.ConnectionString(ctx, "sslmode=disable")
	if err != nil {
		return nil, errors.Join(err, remove())
	}
	return &server{dsn: dsn, remove: remove}, nil
}
