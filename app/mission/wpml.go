package mission

import (
	"archive/zip"
	_ "embed"
	"io"
	"text/template"
)

//go:embed wpml.tmpl
var wpml string

// WriteKMZ writes the mission in DJI's WPML. No text of a user's goes into it.
func (m Mission) WriteKMZ(w io.Writer) error {
	groups := 0
	t, err := template.New("").Funcs(template.FuncMap{
		"number": number, "model": func() model { return models()[m.Rig.Drone] }, "pitch": func() string { return number(m.PitchDegrees) },
		"settle": func() float64 { return settleSeconds }, "nextGroup": func() int { groups++; return groups - 1 },
		"at": func(index int, w Waypoint) any {
			return struct {
				Index int
				Waypoint
			}{index, w}
		},
	}).Parse(wpml)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	for _, name := range []string{"template.kml", "waylines.wpml"} {
		file, err := archive.Create("wpmz/" + name)
		if groups = 0; err == nil {
			err = t.ExecuteTemplate(file, name, m)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
