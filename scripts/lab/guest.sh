#!/usr/bin/env bash
# Usage: guest.sh KERNEL COMMAND...
# Runs a command as root in an x86-64 QEMU guest with cgroup v2 and no network, and exits as it does. KERNEL is a
# folder with an unpacked kernel package; the guest lacks whichever modules were deleted from it.
# The guest sees this machine's files, and its changes to them are lost.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
kernel=$(realpath "$1")
release=$(ls "$kernel/lib/modules")
work=$(mktemp -d /var/tmp/rundata-guest.XXXXXX)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{initrd/modules,outcome}

# The first stage mounts this machine's root, with a disk over it that takes the changes.
depmod --basedir "$kernel" "$release"
modprobe --dirname "$kernel" --set-version "$release" --all --show-depends \
	virtio_pci virtio_blk 9pnet_virtio 9p crc32c_generic ext4 overlay |
	awk '$1 == "insmod" && !seen[$2]++ { print $2 }' >"$work/modules"
xargs cp --target-directory "$work/initrd/modules" <"$work/modules"
xargs -n 1 basename <"$work/modules" >"$work/initrd/order"
cp "$(command -v busybox)" "$work/initrd"
cat >"$work/initrd/init" <<EOF
#!/busybox sh
set -e
/busybox mkdir -p /bin /dev /host /disk /new
/busybox --install -s /bin
export PATH=/bin
while read -r module; do insmod "/modules/\$module" 2>/dev/null || true; done </order
mount -t devtmpfs dev /dev
mount -t 9p -o ro,trans=virtio,cache=loose,msize=512000 host /host
mount -t ext4 /dev/vda /disk
mkdir /disk/upper /disk/work /disk/lib
mount -t overlay -o lowerdir=/host,upperdir=/disk/upper,workdir=/disk/work root /new
mount --move /dev /new/dev
mount --bind /disk/lib /new/var/lib # an engine's own overlays cannot lie on this one
mount -t 9p -o trans=virtio outcome /new$work/outcome
exec switch_root /new /bin/bash $work/second-stage
EOF
chmod +x "$work/initrd/init"
(cd "$work/initrd" && find . | busybox cpio -o -H newc >../initrd.cpio 2>/dev/null)

cat >"$work/second-stage" <<EOF
export PATH=${PATH@Q} HOME=/root
mkdir -p /dev/pts /dev/shm /lib/modules
ln -s /proc/self/fd /dev/fd
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t cgroup2 cgroup /sys/fs/cgroup
mount -t devpts pts /dev/pts
mount -t tmpfs run /run
mount --bind ${kernel@Q}/lib/modules /lib/modules
ip link set lo up
cd ${PWD@Q}
$(printf '%q ' "${@:2}") </dev/null 2>&1 | cat
echo "\${PIPESTATUS[0]}" >$work/outcome/status
busybox poweroff -f
EOF

# Without the processor's help, a /dev/kvm may open and then never boot a guest.
if [[ -w /dev/kvm ]] && grep -Eqw 'vmx|svm' /proc/cpuinfo; then
	processor=(-accel kvm -smp 2)
else
	processor=(-accel tcg -smp 1)
fi
mkfs.ext4 -q "$work/disk" 8G >/dev/null
qemu-system-x86_64 -nodefaults -no-reboot -display none -serial stdio -nic none \
	"${processor[@]}" -cpu max -m 4G \
	-kernel "$kernel/boot/vmlinuz-$release" -initrd "$work/initrd.cpio" \
	-append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off apparmor=0' \
	-drive "file=$work/disk,format=raw,if=virtio,cache=unsafe" \
	-virtfs local,path=/,mount_tag=host,security_model=passthrough,readonly=on,multidevs=remap \
	-virtfs "local,path=$work/outcome,mount_tag=outcome,security_model=none" </dev/null
if [[ ! -s $work/outcome/status ]]; then
	echo "guest: it stopped before the command ended" >&2
	exit 1
fi
exit "$(<"$work/outcome/status")"
