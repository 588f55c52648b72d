package main

import (
	"context"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/store/farm"
)

func placeCommand() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "place FLIGHT",
		Short: "Name the row and side that a flight shows, where telemetry cannot",
		Long:  "The side is where the drone is, looking along the row from its start. A video of several rows takes one command for each.",
		Example: "  bushel place DJI_0007 --block North --row 3 --side left\n" +
			"  bushel place DJI_0008 --row 4 --side right --start-s 95 --end-s 170 --from-m 0 --to-m 80\n" +
			"  bushel place DJI_0007 --clear",
		Args: cobra.ExactArgs(1),
	}
	addOrchardFilter(cmd, &id)
	naming := addNamingFlags(cmd)
	cmd.Flags().Float64Var(&naming.StartSeconds, "start-s", 0, "where in the video that row side starts")
	cmd.Flags().Float64Var(&naming.EndSeconds, "end-s", 0, "where it ends (default the video's end)")
	wipe := cmd.Flags().Bool("clear", false, "leave the flight to its telemetry again")
	cmd.MarkFlagsOneRequired("row", "clear")
	cmd.MarkFlagsMutuallyExclusive("row", "clear")
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, args []string) error {
		found, err := flights.Find(ctx, b, id, args[0])
		if err != nil {
			return err
		}
		_, err = farm.Edit(ctx, b, found[0].Orchard, func(plan *orchard.Plan) error {
			if *wipe {
				plan.ForgetRows(args[0])
				return nil
			}
			return plan.NameRow(args[0], *naming)
		})
		if err != nil {
			return err
		}
		return printYield(ctx, cmd, b, found[0].Orchard)
	})
}

func addNamingFlags(cmd *cobra.Command) *orchard.Naming {
	var n orchard.Naming
	cmd.Flags().StringVar(&n.Block, "block", "", "the block of --row, if the orchard has several")
	cmd.Flags().StringVar(&n.Row, "row", "", "the row that the video shows, whatever telemetry says")
	cmd.Flags().StringVar((*string)(&n.Side), "side", "", "left or right: where the drone is, looking along --row from its start")
	cmd.Flags().Float64Var(&n.FromM, "from-m", 0, "with --to-m, the stretch of --row that the video shows")
	cmd.Flags().Float64Var(&n.ToM, "to-m", 0, "the end of that stretch")
	cmd.Flags().Var((*feetFlag)(&n.FromM), "from-ft", "--from-m in feet")
	cmd.Flags().Var((*feetFlag)(&n.ToM), "to-ft", "--to-m in feet")
	cmd.MarkFlagsRequiredTogether("from-ft", "to-ft")
	cmd.MarkFlagsMutuallyExclusive("from-m", "from-ft")
	cmd.MarkFlagsRequiredTogether("row", "side")
	cmd.MarkFlagsRequiredTogether("from-m", "to-m")
	return &n
}
