package farm

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/store"
	"bushel/schemas"
)

// The sources of an orchard's forecasts.
const (
	FromPlan = iota
	FromFlights
	FromTallies
	FromTelemetry
	sources
)

// Position is the sequence number of the last message that was read from each source.
type Position [sources]uint64

// Sources returns the filter on each source.
func Sources(id string) [sources]string {
	flights := schemas.FlightKey{Orchard: id, ID: "*"}
	return [...]string{PlanSubject(id), flights.RecordSubject(), schemas.StreamFruit.Subject(flights, "*", "*"), flights.TelemetrySubject("*")}
}

// Index lists an orchard's stored forecasts.
type Index struct {
	Position Position `json:"position"`
	// Surveys are oldest first. Before the first flight there is one, without a name.
	Surveys []schemas.Survey `json:"surveys"`
	Blobs   []string         `json:"blobs"`
}

// IndexSubject holds the Index, and so changes whenever a forecast does.
func IndexSubject(id string) string {
	return schemas.RecordSubject(id, "forecast", "index") + ".latest"
}

// Surveys reads the total of each of an orchard's surveys, oldest first, as the aggregator last stored them.
// Until an orchard is set and the aggregator has seen it, the error is orchard.ErrNoOrchard.
func Surveys(ctx context.Context, b *bus.Bus, id string) (*Index, error) {
	if err := schemas.CheckID("an orchard", id); err != nil {
		return nil, err
	}
	index, _, err := store.Load[Index](ctx, b, IndexSubject(id))
	if index == nil && err == nil {
		err = orchard.ErrNoOrchard
	}
	return index, err
}

// Forecast reads a survey's forecast as the aggregator last stored it. An empty name is the current survey's.
func Forecast(ctx context.Context, b *bus.Bus, id, survey string) (*schemas.Forecast, error) {
	for missing := ""; ; {
		index, err := Surveys(ctx, b, id)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(index.Surveys, func(s schemas.Survey) bool { return s.Name == survey || survey == "" && s.Current })
		if i < 0 {
			return nil, fmt.Errorf("survey %.40q: %w; `bushel surveys` lists those there are", survey, bus.ErrNotFound)
		}
		// The aggregator may have replaced the blob since the index was read.
		if f, err := getBlob[schemas.Forecast](ctx, b, index.Blobs[i]); !errors.Is(err, bus.ErrNotFound) || index.Blobs[i] == missing {
			return f, err
		}
		missing = index.Blobs[i]
	}
}

// AwaitForecasts returns once the stored forecasts take in everything that was stored before the call.
func AwaitForecasts(ctx context.Context, b *bus.Bus, id string) (err error) {
	var wanted Position
	for i, filter := range Sources(id) {
		if wanted[i], err = b.Latest(ctx, filter); err != nil {
			return err
		}
	}
	_, err = store.Await(ctx, b, IndexSubject(id), func(index *Index) bool {
		for i, sequence := range index.Position {
			if sequence < wanted[i] {
				return false
			}
		}
		return true
	})
	return err
}

// ForecastStore is the aggregator's side of an orchard's stored forecasts.
type ForecastStore struct {
	bus      *bus.Bus
	id       string
	index    Index
	revision uint64
	stored   []*schemas.Forecast // those of index.Blobs, if this store stored them
}

// OpenForecastStore takes up the forecasts where the last aggregator left them.
func OpenForecastStore(ctx context.Context, b *bus.Bus, id string) (*ForecastStore, error) {
	s := &ForecastStore{bus: b, id: id}
	index, revision, err := store.Load[Index](ctx, b, IndexSubject(id))
	if index != nil {
		s.index, s.revision = *index, revision
	}
	return s, err
}

// Store replaces the forecasts. It gives bus.ErrConflict if another aggregator has done so since this one.
func (s *ForecastStore) Store(ctx context.Context, forecasts []*schemas.Forecast, position Position) error {
	index := Index{Position: position}
	for _, f := range forecasts {
		var blob string
		var err error
		if same := slices.IndexFunc(s.stored, func(old *schemas.Forecast) bool { return reflect.DeepEqual(old, f) }); same >= 0 {
			blob = s.index.Blobs[same]
		} else if blob, err = putBlob(ctx, s.bus, s.id, "forecast", f); err != nil {
			return err
		}
		index.Surveys, index.Blobs = append(index.Surveys, f.Survey), append(index.Blobs, blob)
	}
	revision, err := store.Save(ctx, s.bus, IndexSubject(s.id), index, s.revision)
	if err != nil {
		return err
	}
	spare := slices.DeleteFunc(s.index.Blobs, func(blob string) bool { return slices.Contains(index.Blobs, blob) })
	if s.stored == nil {
		// An owner that was stopped halfway left blobs behind. A later owner's come after this index.
		err := s.bus.Cursor(blobSubject(s.id, "forecast", "*")).Read(ctx, func(blob *bus.Message) error {
			if blob.Sequence < revision && !slices.Contains(index.Blobs, blob.Subject) {
				spare = append(spare, blob.Subject)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	s.index, s.revision, s.stored = index, revision, forecasts
	return store.Drop(ctx, s.bus, spare...)
}
