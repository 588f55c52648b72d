package yolo

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"bushel/detect/inference"
	"bushel/models"
)

func TestTheMetadataAloneNamesTheNetworkForDullFruit(t *testing.T) {
	for name, c := range map[string]struct{ file, want []byte }{
		"int8":            {models.ScoutInt8, models.DullInt8},
		"float":           {models.Scout, models.Dull},
		"with a comment":  {withMetadata(slices.Clip(models.ScoutInt8), "comment", "ours"), models.DullInt8},
		"without the key": {withMetadata(slices.Clip(models.ScoutInt8), models.DullKey, ""), nil},
		"the dull one":    {models.DullInt8, nil},
	} {
		for _, runtime := range []*inference.Runtime{openCPU(t), likeGPU(t)} {
			detector := load(t, runtime, c.file)
			dull, err := detector.ForDullFruit()
			if err != nil || (dull == nil) != (c.want == nil) || !bytes.Equal(detector.DullFile, c.want) {
				t.Errorf("%s, batched %v: hands over to a file of %d bytes, want %d: %v", name, runtime.Batched, len(detector.DullFile), len(c.want), err)
			}
		}
	}
}

func TestAnUnknownNetworkForDullFruitIsRefused(t *testing.T) {
	_, err := Load(openCPU(t), withMetadata(slices.Clip(models.ScoutInt8), models.DullKey, "scout-bright"))
	if err == nil || !strings.Contains(err.Error(), "scout-dull-int8") {
		t.Errorf("got %v, want an error that lists the networks", err)
	}
}
