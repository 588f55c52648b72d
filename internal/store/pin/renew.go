package pin

import (
	"bytes"
	"context"
	"fmt"

	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/models"
	"bushel/schemas"
)

// Renew gives what stored settings mean to this release: its method, and its networks in place of those that an
// earlier release shipped. A user's detector stays, and so do the other settings.
func Renew(ctx context.Context, b *bus.Bus, stored *schemas.Settings) (*schemas.Settings, error) {
	if method := stored.MethodVersion(); method > schemas.Method {
		return nil, fmt.Errorf("the settings are of method %d, and this bushel has method %d: upgrade it", method, schemas.Method)
	}
	name, err := shippedName(ctx, b, stored)
	if err != nil {
		return nil, err
	}
	detector := models.Detectors()[name]
	if detector == nil {
		if detector, err = store.Model(ctx, b, stored.GetModel()); err != nil {
			return nil, err
		}
	}
	networks, err := NetworksFor(detector)
	if err != nil {
		return nil, fmt.Errorf("read model %.12s: %w", stored.GetModel(), err)
	}
	return networks.Store(ctx, b, stored)
}

// nameSubject holds the name of a detector that some release shipped.
func nameSubject(hash string) string { return schemas.StreamModels.Subject(hash, "name") }

// noteIfShipped lets a later release, which ships other bytes, tell this detector from a user's.
func noteIfShipped(ctx context.Context, b *bus.Bus, hash string, detector []byte) error {
	for name, file := range models.Detectors() {
		if bytes.Equal(file, detector) {
			return bus.Ignore(store.PutBlob(ctx, b, nameSubject(hash), []byte(name)), bus.ErrConflict)
		}
	}
	return nil
}

// shippedName gives the name under which the settings' detector was shipped, or nothing for a user's.
func shippedName(ctx context.Context, b *bus.Bus, settings *schemas.Settings) (string, error) {
	if settings.MethodVersion() == 1 { // whose release noted no names
		return map[string]string{
			"1fbd81e93707363316c430691d6583c0e5e467809e465610a90e4ab433087a46": "scout",
			"0af84e90b7767402d72c9dd95b106943c4727ae9fdc1739bf7caf8cc5c2485a0": "scout-int8",
			"d7f7707df38b8e0fc41a03c2330a0da822260c7de1ef1069e78c1e908452beb1": "scout-dull",
			"e239956aa8d536e660976d52db2f40e1b6c5a9c0b74b455d18ff46b9af180d96": "scout-dull-int8",
		}[settings.GetModel()], nil
	}
	name, err := store.Blob(ctx, b, nameSubject(settings.GetModel()))
	return string(name), bus.Ignore(err, bus.ErrNotFound)
}
