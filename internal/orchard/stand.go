package orchard

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"bushel/internal/orchard/unit"
)

const (
	minSpacingM, maxSpacingM = 0.1, 30
	// maxGaps is the greatest share of gaps that a tree count may imply. Beyond it, the count is likely that of one row.
	maxGaps = 0.75
)

// figure tells a number from the notes that growers keep under the same names, such as a polliniser's cultivar.
var figure = regexp.MustCompile(`^[-+]?[\d.,][\d.,'’ \x{a0}\x{202f}]*%?$`)

// stand is what a file says of the trees of a row or a block. What it does not say is 0.
type stand struct {
	spacingM          float64
	trees             float64
	gaps, pollinisers portion
}

// portion is given as a number of trees, or as a share.
type portion struct {
	given        bool
	count, share float64
}

// part gives the stand of a share of the length.
func (s stand) part(share float64) stand {
	s.trees, s.gaps.count, s.pollinisers.count = s.trees*share, s.gaps.count*share, s.pollinisers.count*share
	return s
}

func (f feature) stand() (s stand, err error) {
	spacingM, err1 := f.measure(unit.Metre, minSpacingM, maxSpacingM, "tree_spacing")
	s.spacingM = orDefault(spacingM, 0)
	if p := f.take(figure.MatchString, "trees", "tree_count", "number_of_trees", "no_of_trees", "n_trees", "num_trees"); p != nil {
		s.trees, err = p.count()
	}
	var err2, err3 error
	s.gaps, err2 = f.portion("gaps", "gap", "missing_trees")
	names := []string{"pollinisers", "pollinizers", "polliniser", "pollinizer", "pollenizers", "pollenizer", "pollinators"}
	s.pollinisers, err3 = f.portion(names...)
	// Of a block, a yes only says that it has some.
	if len(f.areas) == 0 {
		if p := f.take(isYesOrNo, names...); p != nil && isYes(p.value) {
			s.pollinisers = portion{given: true, share: 1}
		}
	}
	return s, errors.Join(err1, err, err2, err3)
}

func (p *property) count() (float64, error) {
	// No one writes a number of trees with three decimals.
	count, err := p.cell("").Count(0)
	if thousands, ok := strings.CutSuffix(p.value, ",000"); ok {
		count, err = p.cell("").With(0, strings.ReplaceAll(thousands, ",", "")+"000").Count(0)
	}
	if err != nil {
		return 0, fmt.Errorf("%s is %.40q, but must be a whole number of trees", p.name, p.value)
	}
	return float64(count), nil
}

// portion takes a whole number for a count, unless its name or a % says otherwise.
func (f feature) portion(stems ...string) (portion, error) {
	if p := f.take(figure.MatchString, suffixed(stems, "", "count")...); p != nil {
		if value, err := p.cell("").Number(0); strings.HasSuffix(p.value, "%") || err == nil && value > 0 && value < 1 {
			share, err := p.share()
			return portion{given: true, share: share}, err
		}
		count, err := p.count()
		return portion{given: true, count: count}, err
	}
	p := f.take(figure.MatchString, suffixed(stems, "share", "percent", "pct")...)
	if p == nil {
		return portion{}, nil
	}
	share, err := p.share()
	return portion{given: true, share: share}, err
}

func suffixed(stems []string, suffixes ...string) (names []string) {
	for _, stem := range stems {
		for _, suffix := range suffixes {
			names = append(names, strings.TrimSuffix(stem+"_"+suffix, "_"))
		}
	}
	return names
}

// plant works out each row's trees. What a block says is spread by length over the rows that do not say it themselves,
// less what the others have.
func (b *builder) plant(block int) error {
	whole, err := b.features[block].stand()
	if err != nil {
		return err
	}
	rows := b.Blocks[block].Rows
	stands, lengthsM := make([]stand, len(rows)), make([]float64, len(rows))
	for i, row := range rows {
		stands[i], lengthsM[i] = b.stands[block][row.Name], b.plane.Course(row.Line).LengthM()
	}
	for _, field := range []func(*stand) (count *float64, own bool){
		func(s *stand) (*float64, bool) { return &s.trees, s.trees > 0 },
		func(s *stand) (*float64, bool) { return &s.gaps.count, s.gaps.given },
		func(s *stand) (*float64, bool) { return &s.pollinisers.count, s.pollinisers.given },
	} {
		rest, _ := field(&whole)
		var restM float64
		for i := range stands {
			if count, own := field(&stands[i]); own {
				*rest -= *count
			} else {
				restM += lengthsM[i]
			}
		}
		for i := range stands {
			if count, own := field(&stands[i]); !own {
				*count = max(*rest, 0) * lengthsM[i] / restM
			}
		}
	}
	for i, s := range stands {
		if s.spacingM = cmp.Or(s.spacingM, whole.spacingM); !s.gaps.given {
			s.gaps.share = whole.gaps.share
		}
		if !s.pollinisers.given {
			s.pollinisers.share = whole.pollinisers.share
		}
		if err := s.fill(&rows[i], lengthsM[i]); err != nil {
			return fmt.Errorf("row %.40q: %w", rows[i].Name, err)
		}
	}
	return nil
}

// fill gives a row its spacing, gaps and pollinisers. A count of trees holds: the places that it leaves empty are gaps,
// and trees that would not fit stand closer.
func (s stand) fill(row *Row, lengthM float64) error {
	row.TreeSpacingM, row.Gaps, row.Pollinisers = s.spacingM, s.gaps.share, s.pollinisers.share
	if s.trees > 0 {
		places := s.trees/(1-s.gaps.share) + s.gaps.count
		if s.spacingM > 0 {
			places = max(places, lengthM/s.spacingM)
		}
		row.TreeSpacingM, row.Gaps = lengthM/places, 1-s.trees/places
		if row.TreeSpacingM < minSpacingM || row.TreeSpacingM > maxSpacingM || row.Gaps > maxGaps && s.gaps.count+s.gaps.share == 0 {
			return fmt.Errorf("%.4g trees on its %.0f m cannot be right; a block's trees are those of all its rows", s.trees, lengthM)
		}
	} else if s.spacingM == 0 && s.gaps.count+s.pollinisers.count > 0 {
		return errors.New("a number of gaps or pollinisers needs trees or tree_spacing_m; or give a share, such as 5 %")
	} else if s.gaps.count > 0 {
		row.Gaps = s.gaps.count * s.spacingM / lengthM
	}
	if s.pollinisers.count > 0 {
		row.Pollinisers = s.pollinisers.count / (lengthM / row.TreeSpacingM * (1 - row.Gaps))
	}
	round := func(value float64) float64 { return math.Round(1e6*value) / 1e6 }
	if row.TreeSpacingM, row.Gaps, row.Pollinisers = round(row.TreeSpacingM), round(row.Gaps), round(row.Pollinisers); !(row.Gaps <= 1 && row.Pollinisers <= 1) {
		return errors.New("it has more gaps or pollinisers than it has room for trees")
	}
	return nil
}
