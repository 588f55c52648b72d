package main

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"bushel/internal/server/access"
)

func userCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "user",
		Short: "Add, list and remove the users of NATS and MQTT",
		Long:  "Users stand in a file, with hashed passwords. `bushel serve --users` follows it, and a stock NATS server can include it.",
		Example: "  bushel user add ann --role analyst --orchard north\n  bushel user add dock1 --role telemetry\n" +
			"  bushel serve --data orchard-data --users users.json --nats-listen :4222",
	}
	path := cmd.PersistentFlags().String("users", "users.json", "the file of users")
	cmd.AddCommand(userAddCommand(path), &cobra.Command{
		Use: "list", Short: "List the users", Example: "  bushel user list", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, err := access.Read(*path)
			if err != nil {
				return err
			}
			text := ""
			for _, user := range file.Users {
				text += describeUser(user) + "\n"
			}
			return printResult(cmd, append([]access.User{}, file.Users...), text)
		},
	}, &cobra.Command{
		Use: "remove NAME", Short: "Remove a user", Example: "  bushel user remove ann", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			file, err := access.Read(*path)
			if err != nil {
				return err
			} else if !file.Remove(names[0]) {
				return fmt.Errorf("%s has no user %q", *path, names[0])
			} else if err := file.Write(*path); err != nil {
				return err
			}
			return printResult(cmd, map[string]string{"removed": names[0]}, "Removed "+names[0]+"\n")
		},
	})
	return cmd
}

func userAddCommand(path *string) *cobra.Command {
	var added struct {
		access.User
		Password string `json:"password,omitempty"`
	}
	cmd := &cobra.Command{
		Use: "add NAME --role ROLE", Short: "Add a user, and show their new password once", Args: cobra.ExactArgs(1),
		Example: "  bushel user add workers --role operator\n  bushel user add ann --role analyst --orchard north --orchard south",
	}
	cmd.Flags().StringVar((*string)(&added.Role), "role", "", "operator (everything), analyst (reads counts) or telemetry (sends positions)")
	cmd.Flags().StringSliceVar(&added.Orchards, "orchard", nil, "an orchard that the analyst can read; may be repeated")
	cmd.Flags().StringSliceVar(&added.Serials, "serial", nil, "a drone that the telemetry user speaks for; may be repeated (default all)")
	replace := cmd.Flags().Bool("replace", false, "replace a user of that name")
	addSecret(cmd, "password", "a password to use instead of a random one")
	_ = cmd.MarkFlagRequired("role")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		file, err := access.Read(*path)
		if errors.Is(err, fs.ErrNotExist) {
			file = &access.File{}
		} else if err != nil {
			return err
		}
		if added.Name = names[0]; *replace {
			file.Remove(added.Name)
		}
		text := "Added " + describeUser(added.User) + "\n"
		chosen, err := secret(cmd, "password")
		if chosen != "" {
			err = added.SetPassword(chosen)
		} else {
			added.Password = added.NewPassword()
			text += "Password, which is not shown again: " + added.Password + "\n"
		}
		if err != nil {
			return err
		} else if err := file.Add(added.User); err != nil {
			return err
		} else if err := file.Write(*path); err != nil {
			return err
		}
		return printResult(cmd, added, text)
	}
	return cmd
}

func describeUser(user access.User) string {
	text := user.Name + ": " + string(user.Role)
	if limits := append(user.Orchards, user.Serials...); len(limits) > 0 {
		text += " of " + strings.Join(limits, ", ")
	}
	return text
}
