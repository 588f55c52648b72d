package farm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/store"
	"bushel/schemas"
)

// IssuedFormat is the version of Issued. Raise it with any change that an earlier program would misread.
const IssuedFormat = 1

// ErrIssued is the error of issuing a forecast under a name that its season already has.
var ErrIssued = errors.New("an issued forecast never changes, so choose another name")

// Issued is a frozen forecast, with all that it was made from.
type Issued struct {
	Format int `json:"format"`
	schemas.Issue
	// Program is the version of bushel that made it.
	Program  string            `json:"program"`
	Forecast *schemas.Forecast `json:"forecast"`
	Surveys  []schemas.Survey  `json:"surveys"`
	Plan     *orchard.Plan     `json:"plan"`
	// Flights are those of its survey, and of the season's earlier ones.
	Flights []IssuedFlight `json:"flights"`
}

// IssuedFlight is a flight, and the run that gave its count.
type IssuedFlight struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Survey string `json:"survey"`
	// Recording is the SHA-256 of an uploaded flight's video.
	Recording string `json:"recording,omitempty"`
	schemas.Run
}

// Check refuses what this program cannot read as an issued forecast.
func (i *Issued) Check() error {
	if i.Format > IssuedFormat {
		return fmt.Errorf("the forecast was issued in format %d, by a later bushel; this one reads format %d", i.Format, IssuedFormat)
	}
	if i.Format < 1 || i.Forecast == nil || i.Plan == nil || i.Plan.Orchard == nil {
		return errors.New("not an issued forecast")
	}
	return nil
}

// IssuedHead is the little of an issued forecast that its error needs, so that a list reads no maps.
type IssuedHead struct {
	schemas.Issue
	Total  schemas.Yield `json:"total"`
	Blocks []IssuedBlock `json:"blocks"`
	Blob   string        `json:"blob"`
}

// IssuedBlock is a block's figure, and a point on its middle row that finds it under another name.
type IssuedBlock struct {
	Name string     `json:"name"`
	At   [2]float64 `json:"at"`
	schemas.Yield
}

// Head gives the forecast's head, without a blob.
func (i *Issued) Head() IssuedHead {
	head := IssuedHead{Issue: i.Issue, Total: i.Forecast.Survey.Yield}
	for _, block := range i.Forecast.Blocks {
		b := IssuedBlock{Name: block.Name, Yield: block.Yield}
		if b.Sizes, b.Packout = nil, nil; len(block.Rows) > 0 {
			if line := block.Rows[len(block.Rows)/2].Line; len(line) > 1 {
				from, to := line[len(line)/2-1], line[len(line)/2]
				b.At = [2]float64{(from[0] + to[0]) / 2, (from[1] + to[1]) / 2}
			}
		}
		head.Blocks = append(head.Blocks, b)
	}
	return head
}

// Issue stores a forecast, whole or not at all. The first under an ID stays, and a later one gets ErrIssued.
func Issue(ctx context.Context, b *bus.Bus, id string, issued *Issued) (err error) {
	if err := errors.Join(schemas.CheckID("an orchard", id), schemas.CheckID("a forecast", issued.ID)); err != nil {
		return err
	}
	head := issued.Head()
	if head.Blob, err = putBlob(ctx, b, id, "issued", issued); err != nil {
		return err
	}
	data, err := json.Marshal(head)
	if err != nil {
		return err
	}
	if err = store.PutBlob(ctx, b, blobSubject(id, "issue", issued.ID), data); errors.Is(err, bus.ErrConflict) {
		return errors.Join(fmt.Errorf("season %d has a forecast %q; %w", issued.Season, issued.Name, ErrIssued), store.Drop(ctx, b, head.Blob))
	}
	return err
}

// IssuedHeads lists an orchard's issued forecasts by season, and in the order of their issue.
func IssuedHeads(ctx context.Context, b *bus.Bus, id string) (heads []IssuedHead, err error) {
	if err := schemas.CheckID("an orchard", id); err != nil {
		return nil, err
	}
	err = b.Cursor(blobSubject(id, "issue", "*")).Read(ctx, func(message *bus.Message) error {
		data, err := store.Whole(ctx, b, message)
		if err != nil {
			return err
		}
		heads = append(heads, IssuedHead{})
		return json.Unmarshal(data, &heads[len(heads)-1])
	})
	slices.SortStableFunc(heads, func(a, b IssuedHead) int { return cmp.Compare(a.Season, b.Season) })
	return heads, err
}

// FindIssued reads an issued forecast by its ID, or else the latest season's of that name.
func FindIssued(ctx context.Context, b *bus.Bus, id, name string) (*Issued, error) {
	heads, err := IssuedHeads(ctx, b, id)
	if err != nil {
		return nil, err
	}
	slices.Reverse(heads)
	i := slices.IndexFunc(heads, func(h IssuedHead) bool { return h.ID == name })
	if i < 0 {
		i = slices.IndexFunc(heads, func(h IssuedHead) bool { return strings.EqualFold(h.Name, name) })
	}
	if i < 0 {
		return nil, fmt.Errorf("issued forecast %.40q: %w; `bushel forecast list` lists those there are", name, bus.ErrNotFound)
	}
	issued, err := getBlob[Issued](ctx, b, heads[i].Blob)
	if err != nil {
		return nil, err
	}
	return issued, issued.Check()
}
