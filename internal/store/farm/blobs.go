package farm

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/schemas"
)

// blobSubject has a token more than a record's, so that it wakes no one who follows records.
func blobSubject(id, kind, name string) string {
	return schemas.RecordSubject(id, "blob", kind) + "." + name
}

// putBlob stores a value as gzipped JSON under a new subject.
func putBlob(ctx context.Context, b *bus.Bus, id, kind string, value any) (subject string, err error) {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	if err := errors.Join(json.NewEncoder(packer).Encode(value), packer.Close()); err != nil {
		return "", err
	}
	subject = blobSubject(id, kind, rand.Text())
	return subject, store.PutBlob(ctx, b, subject, packed.Bytes())
}

func getBlob[T any](ctx context.Context, b *bus.Bus, subject string) (*T, error) {
	packed, err := store.Blob(ctx, b, subject)
	if err != nil {
		return nil, err
	}
	value := new(T)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = json.NewDecoder(unpacker).Decode(value)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", subject, err)
	}
	return value, nil
}

// SendTelemetry stores a flight's telemetry, of any size, unless it is the same as the flight's last.
func SendTelemetry(ctx context.Context, b *bus.Bus, key schemas.FlightKey, t *schemas.Telemetry) error {
	if err := key.Check(); err != nil || len(t.GetFixes()) == 0 {
		return err
	}
	last, err := store.Get[schemas.Telemetry](ctx, b, key.TelemetrySubject("*"))
	if err != nil || proto.Equal(last, t) {
		return err
	}
	return store.Put(ctx, b, key.TelemetrySubject(rand.Text()), t)
}
