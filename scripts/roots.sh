# shellcheck shell=bash
# Fresh Debian roots, for the scripts that source this. They set `root` to the folder of the one in
# use, and `cache` to a folder that keeps the downloaded packages. MIRROR names a Debian mirror.
# shellcheck disable=SC2154

make_root() { # release
	unshare --mount debootstrap --variant=minbase --cache-dir="$cache" \
		"$1" "$root" ${MIRROR:+"$MIRROR"} >"$root.log"
	echo "127.0.0.1 localhost $HOSTNAME" >"$root/etc/hosts"
	# The root is thrown away after a crash, so dpkg need not wait for the disk.
	echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/no-sync"
	# No service starts, as in a container.
	install /dev/stdin "$root/usr/sbin/policy-rc.d" <<<$'#!/bin/sh\nexit 101'
}

# Mounts and processes end with the command. Under chroot there could be no user namespaces.
in_root() {
	# shellcheck disable=SC2016
	unshare --mount --pid --fork --kill-child sh -ec '
		mount --bind "$0" "$0" && cd "$0"
		mount -t proc proc proc && mount --rbind /sys sys && mount --rbind /dev dev
		mount -t tmpfs tmpfs dev/shm && mount --bind "$1" var/cache/apt/archives
		pivot_root . mnt && umount --lazy /mnt && shift
		env -i HOME=/root PATH=/usr/local/bin:/usr/bin:/usr/sbin DEBIAN_FRONTEND=noninteractive "$@"
		exit' "$root" "$cache" "$@"
}
