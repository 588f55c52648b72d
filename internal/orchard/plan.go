package orchard

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"bushel/schemas"
)

// SurveyPause is the longest pause between the flights of one survey.
const SurveyPause = 7 * 24 * time.Hour

// Plan is everything that the grower says about an orchard. With the flights, it decides the forecast.
type Plan struct {
	// Orchard is nil until it is set. It is replaced, never changed.
	Orchard *Orchard `json:"orchard"`
	// Units are those that people are shown; empty for metric.
	Units schemas.Units `json:"units,omitempty"`
	// Changes and the records are in the order of their entry.
	Changes []Change     `json:"changes,omitempty"`
	Panels  []Panel      `json:"panels,omitempty"`
	Weights []Weight     `json:"weights,omitempty"`
	Sizes   []SizeSample `json:"sizes,omitempty"`
	Picked  []Picked     `json:"picked,omitempty"`
	// LastID is the number in the latest record's ID, so that none is given twice.
	LastID int `json:"last_id,omitempty"`
	// LastFlight is when the latest flight was stored. Whoever edits a stored plan fills it in.
	LastFlight time.Time `json:"-"`
	// Flights are by ID.
	Flights map[string]FlightPlan `json:"flights,omitempty"`
	// SurveyNames gives names to the surveys that hold certain days, written as 2026-09-10.
	SurveyNames map[string]string `json:"survey_names,omitempty"`
	// Design is the sampling design that surveys follow, if there is one.
	Design *schemas.Design `json:"design,omitempty"`
}

// FlightPlan is what the operator says about one flight.
type FlightPlan struct {
	// Survey is empty for the survey of the flight's day.
	Survey string   `json:"survey,omitempty"`
	Rows   []Naming `json:"rows,omitempty"`
}

// Naming says which row side a flight shows, or a part of it.
type Naming struct {
	Block string       `json:"block"`
	Row   string       `json:"row"`
	Side  schemas.Side `json:"side"`
	// StartSeconds and EndSeconds are the part of the video. An end of 0 is the video's.
	StartSeconds float64 `json:"start_seconds,omitempty"`
	EndSeconds   float64 `json:"end_seconds,omitempty"`
	// FromM and ToM are the stretch that it shows. If both are 0, telemetry and the video decide.
	FromM float64 `json:"from_m,omitempty"`
	ToM   float64 `json:"to_m,omitempty"`
}

// End returns the end of the part of the video, which may be infinite.
func (n Naming) End() float64 { return cmp.Or(n.EndSeconds, math.Inf(1)) }

// NewPlan returns the plan of an orchard about which nothing has been said.
func NewPlan() *Plan { return &Plan{} }

// ErrNoOrchard is the error of whatever needs an orchard before one is set.
var ErrNoOrchard = errors.New("no blocks and rows have been set; set them with `bushel orchard set FILE`")

func (p *Plan) ground() (*Ground, error) {
	if p.Orchard == nil {
		return nil, ErrNoOrchard
	}
	return NewGround(p.Orchard), nil
}

// NameRow says which row side a flight shows. It replaces what was said of the same part of the video.
func (p *Plan) NameRow(flight string, n Naming) error {
	g, err := p.ground()
	if err != nil {
		return err
	}
	row, err := g.FindRow(n.Block, n.Row)
	if err != nil {
		return err
	}
	n.Block, n.Row, n.Side = g.Blocks[g.Rows[row].Block].Name, g.Rows[row].Name, schemas.Side(strings.ToLower(string(n.Side)))
	n.FromM, n.ToM = min(n.FromM, n.ToM), max(n.FromM, n.ToM)
	switch lengthM := g.Rows[row].LengthM(); {
	case n.Side != schemas.SideLeft && n.Side != schemas.SideRight:
		return fmt.Errorf("the side is left or right, not %.20q: where the drone is, looking along the row from its start", n.Side)
	case !(n.StartSeconds >= 0 && n.StartSeconds < n.End()) || math.IsInf(n.EndSeconds, 0):
		return fmt.Errorf("%g to %g s is no part of a video", n.StartSeconds, n.EndSeconds)
	case !(n.FromM >= 0 && n.ToM <= lengthM+panelSlackM) || n.ToM != 0 && n.ToM-n.FromM < minRowM:
		return fmt.Errorf("%g to %g m is no stretch of that row, which is %.1f m long", n.FromM, n.ToM, lengthM)
	}
	p.editFlight(flight, func(f *FlightPlan) {
		overlaps := func(old Naming) bool { return old.StartSeconds < n.End() && n.StartSeconds < old.End() }
		f.Rows = append(slices.DeleteFunc(slices.Clone(f.Rows), overlaps), n)
	})
	return nil
}

// ForgetRows leaves a flight's rows to its telemetry again.
func (p *Plan) ForgetRows(flight string) { p.editFlight(flight, func(f *FlightPlan) { f.Rows = nil }) }

// MoveFlights puts flights in a survey, which may be new. An empty name returns each to the survey of its day.
func (p *Plan) MoveFlights(survey string, flights ...string) error {
	if err := checkSurveyName(survey); err != nil && survey != "" {
		return err
	}
	for _, flight := range flights {
		p.editFlight(flight, func(f *FlightPlan) { f.Survey = survey })
	}
	return nil
}

// RenameSurvey renames a survey, and whatever refers to it. A survey that has not been named goes by its first day.
func (p *Plan) RenameSurvey(from, to string) error {
	if err := checkSurveyName(to); err != nil {
		return err
	}
	rename := func(name string) string {
		if name == from {
			return to
		}
		return name
	}
	names := map[string]string{}
	for day, name := range p.SurveyNames {
		names[day] = rename(name)
	}
	if _, err := time.Parse(time.DateOnly, from); err == nil {
		names[from] = to
	}
	p.SurveyNames = names
	for id := range p.Flights {
		p.editFlight(id, func(f *FlightPlan) { f.Survey = rename(f.Survey) })
	}
	for _, record := range p.Records() {
		record.Survey = rename(record.Survey)
	}
	return nil
}

func checkSurveyName(name string) error {
	if name == "" || name != strings.TrimSpace(name) || len(name) > 200 || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%.40q cannot name a survey: use one short line, with no space around it", name)
	}
	return nil
}

func (p *Plan) editFlight(id string, edit func(*FlightPlan)) {
	if p.Flights == nil {
		p.Flights = map[string]FlightPlan{}
	}
	f := p.Flights[id]
	edit(&f)
	if p.Flights[id] = f; f.Survey == "" && len(f.Rows) == 0 {
		delete(p.Flights, id)
	}
}
