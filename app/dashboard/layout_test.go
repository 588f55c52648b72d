package dashboard_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bushel/eval/yieldtest"
	. "bushel/internal/server/servertest"
)

func TestAShapefileInPartsWhoseBlockHasNoRowsYet(t *testing.T) {
	s, b, folder := newSite(t, ""), newTab(t), t.TempDir()
	field := yieldtest.Field{Name: "Süd", Rows: 2, LengthM: 30, SpacingM: 4, FruitPerM: 10}.Plant()
	Must(t, os.WriteFile(filepath.Join(folder, "in.json"), []byte(field.Outline("")), 0o600))
	Must(t, exec.Command("ogr2ogr", "-t_srs", "EPSG:32632", filepath.Join(folder, "farm.shp"), filepath.Join(folder, "in.json")).Run())
	var parts form
	for _, name := range []string{"farm.dbf", "farm.shp", "farm.shx", "farm.prj"} {
		parts = append(parts, [2]string{name, contentOf(t, filepath.Join(folder, name))})
	}
	if text, _ := s.ask(400, "PUT", home+"layout", parts[:3]); !strings.Contains(text, ".prj") || strings.Contains(text, s.Spool) {
		t.Errorf("without a projection: %s", text)
	}
	s.ask(204, "PUT", home+"layout", parts)
	b.do(chromedp.Navigate(s.URL()))
	b.see("body", "Süd", "has no rows")
	b.click("#open-hand-counts")
	b.see("dialog", "Hand counts")
	b.click("#close")
	for i, side := range yieldtest.Sides(1, 2) {
		Must(t, field.Fly(yieldtest.FlightSpec{ID: string(rune('a' + i)), Path: field.Whole(side)}).Store(t.Context(), s.bus))
	}
	b.see("body", "inferred from flights: 2 rows")
}
