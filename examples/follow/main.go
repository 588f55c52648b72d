// Command follow prints an orchard's latest counts, and then each change. It needs no cgo:
//
//	CGO_ENABLED=0 go run ./examples/follow north
//
// It reads BUSHEL_NATS, and an analyst's BUSHEL_NATS_USER and BUSHEL_NATS_PASSWORD.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"bushel/schemas"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: follow ORCHARD")
	}
	log.Fatal(follow(context.Background(), os.Args[1]))
}

func follow(ctx context.Context, orchard string) error {
	login := nats.UserInfo(os.Getenv("BUSHEL_NATS_USER"), os.Getenv("BUSHEL_NATS_PASSWORD"))
	conn, err := nats.Connect(os.Getenv("BUSHEL_NATS"), login, nats.MaxReconnects(-1))
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	stream := string(schemas.StreamCounts)
	if os.Getenv("BUSHEL_NATS_USER") != "" {
		stream = schemas.OrchardCounts(orchard) // an analyst can read only this one
	}
	consumer, err := js.OrderedConsumer(ctx, stream, jetstream.OrderedConsumerConfig{
		FilterSubjects: []string{schemas.StreamCounts.Subject(orchard, ">")},
		DeliverPolicy:  jetstream.DeliverLastPerSubjectPolicy, // DeliverAllPolicy gives the whole history
	})
	if err != nil {
		return err
	}
	messages, err := consumer.Messages()
	for err == nil {
		var message jetstream.Msg
		if message, err = messages.Next(); err == nil {
			err = show(message, orchard)
		}
	}
	return err
}

// show prints a count. Each replaces the one before on its subject, so counts are never added up.
func show(message jetstream.Msg, orchard string) error {
	if message.Subject() == schemas.TotalSubject(orchard) {
		var total schemas.YieldCount
		if err := json.Unmarshal(message.Data(), &total); err != nil {
			return err
		}
		fmt.Printf("orchard: %d apples seen, %.0f %% flown\n", total.Visible, 100*total.Coverage)
		return nil
	}
	var count schemas.FlightCount
	err := json.Unmarshal(message.Data(), &count)
	if count.Flight != "" { // a block's count has none
		fmt.Printf("flight %s: %d apples, %s\n", count.Flight, count.Count, count.State)
	}
	return err
}
