package sampling

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// Next says in a sentence which further work would narrow a survey's interval most. It is empty if there is none.
func Next(g *orchard.Ground, survey *schemas.Forecast) string {
	const steps, mostBlocks = 6, 3
	f := stratify(g, survey)
	if !f.credit(survey) {
		return ""
	}
	// A block that keeps the figure of an earlier survey would lose it to a few new passes.
	find := f.byBlock()
	for _, block := range survey.Blocks {
		if kept := find(block.Name); block.Survey != "" && block.Survey != survey.Survey.Name {
			f.strata = slices.DeleteFunc(f.strata, func(s *stratum) bool { return s == kept })
		}
	}
	for range steps {
		grow(f.strata...)
	}
	added := func(s *stratum) int { return s.units - len(s.filmed) + panelCost*(s.panels-len(s.counted)) }
	slices.SortStableFunc(f.strata, func(a, b *stratum) int { return added(b) - added(a) })
	var parts []string
	for _, s := range f.strata[:min(len(f.strata), mostBlocks)] {
		if added(s) == 0 {
			break
		}
		stretches, panels := f.draw(s, rand.New(rand.NewPCG(1, uint64(s.block))))
		if tasks := slices.Concat(task("film", stretches), task("count a panel by hand on", panels)); len(tasks) > 0 {
			parts = append(parts, fmt.Sprintf("in %q, %s", f.Blocks[s.block].Name, strings.Join(tasks, " and ")))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "To narrow the interval most: " + strings.Join(parts, "; ") + "."
}

func task(verb string, stretches []schemas.Stretch) []string {
	var rows []string
	for _, s := range stretches {
		rows = append(rows, s.Row)
	}
	switch rows = slices.Compact(rows); len(rows) {
	case 0:
		return nil
	case 1:
		return []string{verb + " row " + rows[0]}
	}
	return []string{verb + " rows " + strings.Join(rows, ", ")}
}
