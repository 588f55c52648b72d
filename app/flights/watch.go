package flights

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"bushel/internal/bus"
)

// Update is one message on a counts subject.
type Update struct {
	Subject string
	Stored  time.Time
	JSON    json.RawMessage
}

// Watch shows the counts under a filter until the context ends: the latest of each subject or, if since is set, all
// from that time, and then each new one.
func Watch(ctx context.Context, b *bus.Bus, filter string, since time.Time, show func(Update) error) error {
	stream, err := b.Counts(ctx, strings.Split(filter, ".")[2])
	if err != nil {
		return err
	}
	config := jetstream.OrderedConsumerConfig{FilterSubjects: []string{filter}, DeliverPolicy: jetstream.DeliverLastPerSubjectPolicy}
	if !since.IsZero() {
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, &since
	}
	consumer, err := stream.OrderedConsumer(ctx, config)
	if err != nil {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullHeartbeat(time.Second))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for {
		message, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return bus.Ignore(err, context.Canceled)
		}
		metadata, err := message.Metadata()
		if err != nil {
			return err
		}
		if err := show(Update{Subject: message.Subject(), Stored: metadata.Timestamp, JSON: message.Data()}); err != nil {
			return err
		}
	}
}
