package localpg

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// account is who PostgreSQL runs as. Its credential is nil when that is this process's own user.
type account struct {
	credential *syscall.Credential
}

// findAccount picks another user for root, whom PostgreSQL refuses.
func findAccount() (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseUint(found.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(found.Gid, 10, 32)
		if uidErr == nil && gidErr == nil {
			return account{credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, nil
		}
	}
	return account{}, errors.New("PostgreSQL refuses to run as root, and this machine has no user postgres or nobody to run it as")
}

// command runs in a process group of its own, so that Ctrl-C lets us drain before PostgreSQL stops, and without
// our environment, which holds secrets and may hold PG* variables meant for another server.
func (a account) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: a.credential, Setpgid: true}
	return cmd
}

func (a account) own(path string) error {
	if a.credential == nil {
		return nil
	}
	return os.Chown(path, int(a.credential.Uid), int(a.credential.Gid))
}

// pathTo is how the account names a folder that it is also handed as file descriptor 3. Going through the
// descriptor lets it work below a folder that only root may enter, such as root's home.
func (a account) pathTo(folder *os.File) string {
	if _, err := os.Stat("/proc/self/fd"); a.credential != nil && err == nil {
		return "/proc/self/fd/3"
	}
	return folder.Name()
}

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil }
