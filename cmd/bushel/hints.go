package main

import (
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"

	"bushel/app/flights"
	"bushel/app/forecast"
	"bushel/app/mission"
	"bushel/detect/inference"
	"bushel/detect/yolo"
	"bushel/internal/bus"
	"bushel/internal/listen"
	"bushel/internal/orchard"
	"bushel/internal/server"
)

// withHint words an error, with the flags that mend it. The packages that give such errors know of no flags.
func withHint(err error) string {
	text := err.Error()
	for _, hint := range []struct {
		cause error
		text  string
	}{
		{bus.ErrBadURL, "see --nats, and put a password in BUSHEL_NATS_PASSWORD"},
		{bus.ErrUnreachable, "is `bushel serve` running, and is --nats right?"},
		{nats.ErrAuthorization, "see --nats-user, BUSHEL_NATS_PASSWORD, BUSHEL_NATS_TOKEN and --nats-creds"},
		{bus.ErrTLS, "see --nats-ca, --nats-cert and --nats-key"},
		{bus.ErrDenied, "an analyst can only run `bushel watch --orchard ORCHARD` on their own orchards"},
		{server.ErrInUse, "to reach a running pipeline, give --nats"},
		{server.ErrHalfTLS, "give --tls-cert and --tls-key"},
		{inference.ErrNoGPU, "--device cpu needs none"},
		{yolo.ErrNoFruitClass, "say so with --class NAME,NUMBER,... or --class all"},
		{yolo.ErrOneClass, "--class chooses among those of a --model"},
		{forecast.ErrChoice, "leave out --survey and --fruit"},
		{mission.ErrTooSmall, "see --pixels, --lens, --fruit-mm and --clearance-m"},
		{mission.ErrBattery, "see --battery-minutes and --speed"},
		{orchard.ErrNoRecord, "`bushel orchard records` lists them"},
		{flights.ErrAmbiguous, "choose with --orchard"},
	} {
		if errors.Is(err, hint.cause) {
			text += "; " + hint.text
		}
	}
	if failed, ok := errors.AsType[*listen.Error](err); ok {
		if errors.Is(err, listen.ErrExposed) {
			return fmt.Sprintf("%s: %s; or give --%s-listen an address on 127.0.0.1", text, credentialsHint(failed.Name), failed.Name)
		}
		return fmt.Sprintf("%s; choose another with --%s-listen", text, failed.Name)
	}
	return text
}

func credentialsHint(listener string) string {
	switch listener {
	case "nats", "mqtt":
		return "make users with `bushel user add` and give their file as --users, or set BUSHEL_NATS_PASSWORD"
	case "rtmp":
		return "give a drone its stream key with `bushel drone add NAME` (and --data DIR while `serve` is stopped)"
	}
	return fmt.Sprintf("set %s or --%s-password-file", variableOf(listener+"-password"), listener)
}
