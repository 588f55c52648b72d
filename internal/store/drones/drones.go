// Package drones keeps the register of drones: each one's orchard, stream key and serial number.
package drones

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/schemas"
)

// KeyPrefix starts every stream key, so that a key is never taken for a name, which would be logged.
const KeyPrefix = "bsk_"

// Drone is a sender of live video. Its name is its stream's.
type Drone struct {
	Orchard string `json:"orchard"`
	Name    string `json:"name"`
	Serial  string `json:"serial,omitempty"`
}

func (d Drone) String() string { return d.Orchard + "/" + d.Name }

func (d Drone) subject() string { return schemas.RecordSubject(d.Orchard, "drone", d.Name) }

func (d Drone) check() error {
	if err := schemas.CheckID("an orchard", d.Orchard); err != nil {
		return err
	}
	if schemas.IDFrom(d.Name) != d.Name || strings.HasPrefix(d.Name, KeyPrefix) {
		return fmt.Errorf("a drone's name has 1 to 48 letters, digits, - and _, and does not start with %s", KeyPrefix)
	}
	if d.Serial == "" {
		return nil
	}
	return schemas.CheckID("a drone's serial", d.Serial)
}

// Record is a drone as it is stored.
type Record struct {
	Drone
	// KeyHash is empty once the drone is removed. The record stays, so that those who follow the register notice.
	KeyHash string `json:"key_hash,omitempty"`
}

// Hash gives what is stored of a key. Keys have 130 random bits, so a fast hash without salt gives nothing away.
func Hash(key string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(key))) }

// Add registers a drone, and gives its new key.
func Add(ctx context.Context, b *bus.Bus, drone Drone) (key string, err error) {
	if err := drone.check(); err != nil {
		return "", err
	}
	others, err := NewRegister(b).Read(ctx)
	if err != nil {
		return "", err
	}
	for _, other := range others {
		if drone.Serial != "" && other.Serial == drone.Serial && other.Drone != drone {
			return "", fmt.Errorf("drone %s has the serial %s already", other, drone.Serial)
		}
	}
	key = KeyPrefix + rand.Text()
	_, _, err = store.Update(ctx, b, drone.subject(), func(record *Record) error {
		if record.KeyHash != "" {
			return fmt.Errorf("there is a drone %s already; to change its key or serial, remove it first", drone)
		}
		*record = Record{drone, Hash(key)}
		return nil
	})
	return key, err
}

// Remove takes a drone off the register. Its flights stay.
func Remove(ctx context.Context, b *bus.Bus, drone Drone) error {
	if err := drone.check(); err != nil {
		return err
	}
	_, _, err := store.Update(ctx, b, drone.subject(), func(record *Record) error {
		if record.KeyHash == "" {
			return fmt.Errorf("drone %s: %w; `bushel drone list` shows those there are", drone, bus.ErrNotFound)
		}
		record.KeyHash = ""
		return nil
	})
	return err
}

// Register follows the drones. It is safe for concurrent use.
type Register struct {
	turn      *semaphore.Weighted // unlike a mutex, it can be given up on while the server is away
	cursor    *bus.Cursor
	bySubject map[string]Record
	sorted    []Record
}

// NewRegister gives a register that has read nothing yet.
func NewRegister(b *bus.Bus) *Register {
	return &Register{turn: semaphore.NewWeighted(1), cursor: b.Cursor(Drone{Orchard: "*", Name: "*"}.subject()), bySubject: map[string]Record{}}
}

// Read gives the drones as they now stand, by orchard and name. Callers share the result, and must not change it.
func (r *Register) Read(ctx context.Context) ([]Record, error) {
	if err := r.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.turn.Release(1)
	err := r.cursor.Read(ctx, func(message *bus.Message) error {
		r.sorted = nil
		if record, err := store.Decode[Record](message); err == nil && record.KeyHash != "" && record.check() == nil {
			r.bySubject[message.Subject] = *record
		} else {
			delete(r.bySubject, message.Subject)
		}
		return nil
	})
	if r.sorted == nil {
		r.sorted = slices.SortedFunc(maps.Values(r.bySubject), func(a, b Record) int { return cmp.Compare(a.String(), b.String()) })
	}
	return r.sorted, err
}
