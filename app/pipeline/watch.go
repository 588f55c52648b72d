package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"bushel/internal/bus"
	"bushel/schemas"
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

// String gives the update as a line for people.
func (u Update) String() string {
	var value struct {
		schemas.FlightCount
		Visible, Fruit, Coverage, Tonnes float64
		Windfalls                        float64 `json:"windfalls"` // a yield's need not be whole
		Calibrated, Removed              bool
	}
	name := strings.ReplaceAll(strings.TrimPrefix(u.Subject, schemas.StreamCounts.Subject()+"."), ".", " ")
	text := u.Stored.Local().Format(time.TimeOnly) + "  " + name + ": "
	switch err := json.Unmarshal(u.JSON, &value); {
	case err != nil:
		return text + err.Error()
	case value.Removed:
		return text + "removed from the orchard"
	case value.Error != "":
		return text + fmt.Sprintf("run %d failed: %s", value.Run, value.Error)
	case value.Flight != "":
		return text + fmt.Sprintf("%s apples%s in %s, %s, run %d",
			Apples(value.Count, value.Partial), AndWindfalls(uint32(value.Windfalls)), Clock(value.Seconds), value.State, value.Run)
	}
	text += fmt.Sprintf("%.0f apples seen, %.0f %% flown, forecast %.0f apples, %.1f t", value.Visible, 100*value.Coverage, value.Fruit, value.Tonnes)
	if !value.Calibrated {
		text += ", uncalibrated"
	}
	return text
}
