package forecast

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/paulmach/orb"

	"bushel/aggregate"
	"bushel/app/report"
	"bushel/internal/bus"
	"bushel/internal/files/document"
	"bushel/internal/orchard"
	"bushel/internal/release"
	"bushel/internal/store"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

const (
	// maxNameLength leaves room in an ID for the season.
	maxNameLength = 48
	// maxIssuedBytes is well above the file of 1,000 ha.
	maxIssuedBytes = 256 << 20
)

// The errors of a request that cannot be met.
var (
	ErrName     = fmt.Errorf("use one line of up to %d characters, with a letter or a digit", maxNameLength)
	ErrNotFlown = errors.New("no row has been flown, so there is no forecast to issue")
)

// Request says which forecast to freeze.
type Request struct {
	// Name is empty for the day of issue, and Survey for the current one.
	Name   string `json:"name"`
	Survey string `json:"survey"`
}

// Issue freezes a running system's forecast, with everything that was stored before the call, and stores it.
func Issue(ctx context.Context, b *bus.Bus, id string, request Request) (*farm.Issued, error) {
	plan, err := plannedOrchard(ctx, b, id)
	if err != nil {
		return nil, err
	}
	issued, err := Freeze(ctx, b, id, plan, request)
	if err != nil {
		return nil, err
	}
	for day, n := issued.Name, 2; ; n++ {
		if err := farm.Issue(ctx, b, id, issued); request.Name != "" || !errors.Is(err, farm.ErrIssued) {
			return issued, err
		}
		issued.Name = fmt.Sprintf("%s-%d", day, n)
		issued.ID = idOf(issued.Issue)
	}
}

// Freeze works a forecast out afresh, so that it is exactly that of the plan and the runs that it names.
func Freeze(ctx context.Context, b *bus.Bus, id string, plan *orchard.Plan, request Request) (*farm.Issued, error) {
	now := time.Now().Truncate(time.Second)
	name := cmp.Or(strings.TrimSpace(request.Name), string(schemas.DayOf(now)))
	if utf8.RuneCountInString(name) > maxNameLength || strings.ContainsFunc(name, unicode.IsControl) ||
		!strings.ContainsFunc(name, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }) {
		return nil, fmt.Errorf("%.60q cannot name a forecast: %w", name, ErrName)
	}
	reader := aggregate.NewReader(b, id)
	reader.SetPlan(plan)
	records, err := settle(ctx, b, id, reader)
	if err != nil {
		return nil, err
	}
	f, err := reader.Forecast(request.Survey)
	if err != nil {
		return nil, noSurvey{err}
	} else if f.Survey.Coverage == 0 {
		return nil, ErrNotFlown
	}
	issued := &farm.Issued{
		Format: farm.IssuedFormat, Program: release.Version, Forecast: f, Plan: plan,
		Issue: schemas.Issue{Name: name, Issued: now, Season: f.Survey.Season, Survey: f.Survey.Name, Date: f.Survey.Date},
	}
	issued.ID = idOf(issued.Issue)
	for _, survey := range reader.Surveys() {
		if survey.Season != issued.Season {
			continue
		}
		totals, err := reader.Totals(survey.Name)
		if err != nil {
			return nil, err
		}
		for _, use := range totals.Flights {
			if record := records[use.ID]; !use.Withdrawn {
				issued.Flights = append(issued.Flights, farm.IssuedFlight{
					ID: use.ID, Name: use.Name, Survey: survey.Name, Recording: record.Recording, Run: *record.Run(record.Current),
				})
			}
		}
		if issued.Surveys = append(issued.Surveys, survey); survey.Name == issued.Survey {
			break
		}
	}
	if i := slices.IndexFunc(issued.Flights, func(f farm.IssuedFlight) bool { return f.State == schemas.StateCounting }); i >= 0 {
		f.Notes = append(slices.Clip(f.Notes), fmt.Sprintf("Flight %s was still being counted when this forecast was issued.", issued.Flights[i].ID))
	}
	return issued, nil
}

// settle has a reader catch up while no flight's record changes, and gives those records by ID.
func settle(ctx context.Context, b *bus.Bus, id string, reader *aggregate.Reader) (records map[string]*schemas.Flight, err error) {
	for {
		flights, err := store.Flights(ctx, b, id)
		if err != nil {
			return nil, err
		}
		latest := map[string]*schemas.Flight{}
		for _, flight := range flights {
			latest[flight.ID] = flight
		}
		if reflect.DeepEqual(latest, records) {
			return records, nil
		}
		if records, err = latest, reader.CatchUp(ctx); err != nil {
			return nil, err
		}
	}
}

// idOf starts with the season, so that a name can be used again each year.
func idOf(issue schemas.Issue) string {
	return strconv.Itoa(issue.Season) + "-" + strings.TrimPrefix(schemas.IDFrom(strings.ToLower(issue.Name)), strconv.Itoa(issue.Season)+"-")
}

// Frozen gives an issued forecast's report, which holds nothing that came later.
func Frozen(issued *farm.Issued) *report.Report {
	return &report.Report{Forecast: issued.Forecast, Surveys: issued.Surveys, Issue: &issued.Issue}
}

// ReadIssued reads an issued forecast's file.
func ReadIssued(r io.Reader) (*farm.Issued, error) {
	data, err := document.ReadAll(document.Text(r), maxIssuedBytes)
	if err != nil {
		return nil, err
	}
	issued := new(farm.Issued)
	if err := json.Unmarshal(data, issued); err != nil && issued.Format <= farm.IssuedFormat {
		return nil, fmt.Errorf("not an issued forecast: %w", err)
	}
	if err := issued.Check(); err != nil {
		return nil, err
	} else if !drawable(issued.Plan.Orchard) {
		return nil, errors.New("the issued forecast is damaged: its blocks and rows make no map")
	}
	return issued, nil
}

// drawable reports whether an orchard from a file that may have been edited has all its shapes, near one another.
func drawable(o *orchard.Orchard) bool {
	var points orb.MultiPoint
	for _, block := range o.Blocks {
		if len(block.Outline) == 0 || len(block.Rows) == 0 {
			return false
		}
		for _, polygon := range block.Outline {
			if len(polygon) == 0 || len(polygon[0]) == 0 {
				return false
			}
			points = append(points, polygon[0]...)
		}
		for _, row := range block.Rows {
			if len(row.Line) < 2 {
				return false
			}
			points = append(points, row.Line...)
		}
	}
	all := points.Bound()
	return len(points) > 0 && all.Right()-all.Left() < 2 && all.Top()-all.Bottom() < 1
}
