package bus

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/nats-io/nats.go/jetstream"

	"bushel/schemas"
)

// Prepare creates the streams that do not exist yet. It marks older ones with this format, since they are about to
// hold it, and so that the release which wrote them refuses to start.
func (b *Bus) Prepare(ctx context.Context) error {
	var older []jetstream.StreamConfig
	for _, name := range schemas.Streams() {
		stream, err := b.Stream(ctx, name)
		if err != nil {
			return err
		}
		if config := stream.CachedInfo().Config; config.Metadata[schemas.FormatKey] != schemas.Format {
			older = append(older, config)
		}
	}
	for _, config := range older {
		config.Metadata = maps.Clone(config.Metadata)
		config.Metadata[schemas.FormatKey] = schemas.Format
		_, err := Retry(ctx, b, "upgrade stream "+config.Name, func(ctx context.Context) (jetstream.Stream, error) {
			return b.js.UpdateStream(ctx, config)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Stream opens a stream, which it creates if need be. It leaves an existing stream's configuration to the operator.
func (b *Bus) Stream(ctx context.Context, name schemas.Stream) (jetstream.Stream, error) {
	if stream, ok := b.streams.Load(name); ok {
		return stream.(jetstream.Stream), nil
	}
	stream, err := Retry(ctx, b, "open stream "+string(name), func(ctx context.Context) (jetstream.Stream, error) {
		stream, err := b.js.Stream(ctx, string(name))
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			return b.js.CreateStream(ctx, b.streamConfig(name))
		}
		return stream, err
	})
	if err != nil {
		return nil, err
	}
	if format := stream.CachedInfo().Config.Metadata[schemas.FormatKey]; format != schemas.Format && format != schemas.OldestFormat {
		return nil, fmt.Errorf("stream %s holds format %q, and this bushel reads format %q: "+
			"use the release that wrote it, or another data folder or NATS account", name, format, schemas.Format)
	}
	b.streams.Store(name, stream)
	return stream, nil
}

func (b *Bus) streamConfig(name schemas.Stream) jetstream.StreamConfig {
	all := name.Subject(">")
	config := jetstream.StreamConfig{
		Name:     string(name),
		Subjects: []string{all},
		Replicas: b.options.Replicas,
		Storage:  b.options.Storage,
		// Should an operator set a limit, it refuses new data and deletes none.
		Discard: jetstream.DiscardNew,
		// A direct read is cheaper, but in a cluster it may come from a replica that is behind.
		AllowDirect: b.options.Replicas == 1,
		RePublish:   &jetstream.RePublish{Source: all, Destination: schemas.StoredSubject(all), HeadersOnly: true},
		Metadata:    map[string]string{schemas.FormatKey: schemas.Format},
	}
	switch name {
	case schemas.StreamRecords, schemas.StreamCheckpoints:
		config.MaxMsgsPerSubject = 1
	case schemas.StreamJobs:
		config.Retention, config.RePublish = jetstream.WorkQueuePolicy, nil
	case schemas.StreamCounts:
		// The server would share direct reads among the orchards' mirrors, which lag and hold one orchard each.
		config.AllowDirect = false
	}
	return config
}
