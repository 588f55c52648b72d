package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bushel/ingest/live"
	"bushel/ingest/rtmp"
	"bushel/internal/bus"
	"bushel/internal/store/drones"
)

// revokePoll is how soon a removed drone is disconnected.
const revokePoll = time.Second

func (w *Worker) authorise(ctx context.Context, sender rtmp.Sender) (stream string, err error) {
	register, err := w.register.Read(ctx)
	if err != nil {
		return "", err
	}
	orchard, name, err := w.options.identify(sender, register)
	if err != nil {
		return "", err
	}
	return streamName(orchard, name), refusal(w.bus.CheckSpace(ctx))
}

// identify gives a sender's orchard and drone. A key alone says who it is; a name beside it must agree.
func (o LiveOptions) identify(sender rtmp.Sender, register []drones.Record) (orchard, name string, err error) {
	if sender.Key == "" && strings.HasPrefix(sender.Name, drones.KeyPrefix) {
		sender = rtmp.Sender{Key: sender.Name}
	}
	if sender.Key != "" {
		hash := drones.Hash(sender.Key)
		for _, drone := range register {
			if drone.KeyHash == hash && slices.Contains([]string{"", drone.Name, drone.String()}, sender.Name) {
				return drone.Orchard, drone.Name, nil
			}
		}
		return "", "", fmt.Errorf("%w: the stream key is unknown, or another drone's", live.ErrRefused)
	}
	if o.RequireKeys || strings.Contains(sender.Name, drones.KeyPrefix) {
		return "", "", fmt.Errorf("%w: publish to rtmp://HOST/live/NAME?key=KEY or rtmp://HOST/live/KEY, with the key from `bushel drone add`", live.ErrRefused)
	}
	namesakes := slices.DeleteFunc(slices.Clone(register), func(drone drones.Record) bool { return drone.Name != sender.Name })
	if len(namesakes) == 1 {
		return namesakes[0].Orchard, sender.Name, nil
	}
	return SplitStream(sender.Name, o.Orchard)
}

// followRemovals disconnects each drone whose key leaves the register, until the context ends.
func (w *Worker) followRemovals(ctx context.Context) error {
	var before []drones.Record
	for {
		now, err := w.register.Read(ctx)
		if err != nil {
			return err
		}
		keys := map[string]bool{}
		for _, drone := range now {
			keys[drone.KeyHash] = true
		}
		for _, drone := range before {
			if !keys[drone.KeyHash] {
				w.Disconnect(streamName(drone.Orchard, drone.Name), errors.New("the drone was removed"))
			}
		}
		if before, err = now, bus.Sleep(ctx, revokePoll); err != nil {
			return err
		}
	}
}
