package tracker

import (
	"slices"
	"strings"
	"testing"

	"bushel/schemas"
)

func TestPoorVideoIsNamed(t *testing.T) {
	each := func(change func(*schemas.Detection)) func(*schemas.Frame) {
		return func(f *schemas.Frame) {
			for _, d := range f.Detections {
				change(d)
			}
		}
	}
	for cause, spoil := range map[string]func(*schemas.Frame){
		"":                   func(*schemas.Frame) {},
		"fruit is too small": each(func(d *schemas.Detection) { d.Box.Width, d.Box.Height = 9, 9 }),
		"video is too blur":  func(f *schemas.Frame) { f.Blur = 7 },
		"sure of little":     each(func(d *schemas.Detection) { d.Score /= 2 }),
		"no fruit was found": func(f *schemas.Frame) { f.Detections = nil },
	} {
		s := wall{fruitPerWidth: 30}.film(1, 2)
		for _, frame := range s.frames {
			spoil(frame)
		}
		tally, _ := s.run(nil)
		// The wall has no corners, and no edge.
		tally.Warnings = slices.DeleteFunc(tally.Warnings, func(w string) bool { return strings.HasPrefix(w, "windfalls") || strings.HasPrefix(w, "the canopy") })
		if got := strings.Join(tally.Warnings, "\n"); !strings.Contains(got, cause) || len(tally.Warnings) != min(len(cause), 1) {
			t.Errorf("want %q, got %q", cause, got)
		}
	}
}
