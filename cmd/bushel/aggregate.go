package main

import (
	"context"

	"github.com/spf13/cobra"

	"bushel/aggregate"
	"bushel/app/pipeline"
	"bushel/internal/bus"
)

func aggregateCommand() *cobra.Command {
	return asRole(&cobra.Command{
		Use:     "aggregate",
		Short:   "Publish counts; aggregators share the orchards and take over from one another",
		Example: "  bushel aggregate --nats nats://127.0.0.1:4222",
	}, startAggregate)
}

func startAggregate(_ context.Context, _ *cobra.Command, b *bus.Bus) (pipeline.Role, error) {
	return aggregate.NewWorker(b).Run, nil
}
