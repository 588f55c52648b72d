package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"bushel/eval/score"
	"bushel/internal/files/mot"
)

func evalCommand() *cobra.Command {
	eval := &cobra.Command{
		Use:     "eval",
		Short:   "Score tracks or a detector against the truth",
		Example: "  bushel eval tracks truth.txt result.txt\n  bushel eval detector photos",
	}
	eval.AddCommand(evalTracksCommand(), evalDetectorCommand())
	return eval
}

func evalTracksCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tracks TRUTH RESULT",
		Short: "Score one MOTChallenge file against another",
		Example: `  bushel count row.mp4 --every-frame --tracks row.txt
  bushel eval tracks row.gt.txt row.txt`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			truth, err := mot.Read(args[0])
			if err != nil {
				return err
			}
			result, err := mot.Read(args[1])
			if err != nil {
				return err
			}
			s, err := score.Tracks(truth, result)
			if err != nil {
				return fmt.Errorf("score %s against %s: %w", args[1], args[0], err)
			}
			return printResult(cmd, s, fmt.Sprintf(
				"Count   %d for %d true (%+.1f %%)\n"+
					"Fruit   precision %.3f, recall %.3f, F1 %.3f; %.1f %% counted more than once\n"+
					"Tracks  MOTA %.3f, IDF1 %.3f, HOTA %.3f; identity switches: %d\n",
				s.Count, s.TrueCount, 100*s.CountError,
				s.Fruit.Precision, s.Fruit.Recall, s.Fruit.F1, 100*s.Fruit.Doubled,
				s.MOTA, s.IDF1, s.HOTA, s.IDSwitches))
		},
	}
}
