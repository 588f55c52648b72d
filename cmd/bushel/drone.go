package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/internal/bus"
	"bushel/internal/files/table"
	"bushel/internal/server"
	"bushel/internal/store/drones"
	"bushel/schemas"
)

func droneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "drone",
		Short:   "Add, list and remove drones, with their stream keys and serial numbers",
		Example: "  bushel drone add mavic1 --orchard north --serial 1581F5FHD23A\n  bushel drone list",
	}
	cmd.AddCommand(droneAddCommand(), droneListCommand(), droneRemoveCommand())
	return cmd
}

func droneAddCommand() *cobra.Command {
	var drone drones.Drone
	cmd := &cobra.Command{
		Use: "add NAME", Short: "Add a drone, and show its stream key once", Args: cobra.ExactArgs(1),
		Example: "  bushel drone add mavic1 --orchard north --serial 1581F5FHD23A\n  bushel drone add mavic2 --data orchard-data",
	}
	cmd.Flags().StringVar(&drone.Orchard, "orchard", schemas.DefaultOrchard, "orchard that its flights belong to")
	cmd.Flags().StringVar(&drone.Serial, "serial", "", "the aircraft's serial number, under which its telemetry comes")
	return onRegister(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, names []string) error {
		drone.Name = names[0]
		key, err := drones.Add(ctx, b, drone)
		if err != nil {
			return err
		}
		return printResult(cmd, struct {
			drones.Drone
			Key string `json:"key"`
		}{drone, key}, fmt.Sprintf("Added %s. Its key is not shown again. It publishes to\nrtmp://HOST/live/%s?key=%s\n", drone, drone.Name, key))
	})
}

func droneListCommand() *cobra.Command {
	var orchard string
	cmd := &cobra.Command{Use: "list", Short: "List the drones", Example: "  bushel drone list --orchard north", Args: cobra.NoArgs}
	addOrchardFilter(cmd, &orchard)
	return onRegister(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, _ []string) error {
		register, err := drones.NewRegister(b).Read(ctx)
		if err != nil {
			return err
		}
		listed, rows := []drones.Drone{}, []string{"ORCHARD\tDRONE\tSERIAL"}
		for _, record := range register {
			if orchard == flights.AnyOrchard || orchard == record.Orchard {
				listed = append(listed, record.Drone)
				rows = append(rows, record.Orchard+"\t"+record.Name+"\t"+record.Serial)
			}
		}
		return printResult(cmd, listed, table.Align(rows))
	})
}

func droneRemoveCommand() *cobra.Command {
	var drone drones.Drone
	cmd := &cobra.Command{
		Use: "remove NAME", Short: "Remove a drone and disconnect it; its flights stay", Args: cobra.ExactArgs(1),
		Example: "  bushel drone remove mavic1 --orchard north",
	}
	cmd.Flags().StringVar(&drone.Orchard, "orchard", schemas.DefaultOrchard, "the drone's orchard")
	return onRegister(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, names []string) error {
		drone.Name = names[0]
		if err := drones.Remove(ctx, b, drone); err != nil {
			return err
		}
		return printResult(cmd, drone, "Removed "+drone.String()+"\n")
	})
}

// onRegister is asClient that can also work on a data folder, since `serve` may need a drone before it will start.
func onRegister(cmd *cobra.Command, run func(context.Context, *cobra.Command, *bus.Bus, []string) error) *cobra.Command {
	folder := cmd.Flags().String("data", "", "work on the data folder of a stopped 'bushel serve', instead of on --nats")
	online := asClient(cmd, run).RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *folder == "" || cmd.Flags().Changed("nats") {
			return online(cmd, args)
		}
		return server.Use(cmd.Context(), server.Options{Folder: *folder}, func(_ *server.Server, b *bus.Bus) error { return run(cmd.Context(), cmd, b, args) })
	}
	return cmd
}
