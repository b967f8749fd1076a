# A Linux machine for the testbed: vagrant up && vagrant ssh -c 'make -C /vagrant testbed'
# RUNDATA_BOX names another Debian or Ubuntu box, such as one from `vagrant box add NAME FILE-OR-URL`.

CORES = 2
MEMORY_MIB = 8192
CHOSEN_BOX = ENV.fetch("RUNDATA_BOX", "")
# Vagrant may itself be an x86 program on Apple silicon, so ask the hardware.
ARM = RbConfig::CONFIG["host_cpu"].match?(/arm|aarch64/) ||
  (RUBY_PLATFORM.include?("darwin") && `sysctl -n hw.optional.arm64 2>/dev/null`.strip == "1")

Vagrant.configure("2") do |config|
  config.vm.box = CHOSEN_BOX.empty? ? "cloud-image/debian-12" : CHOSEN_BOX
  config.vm.hostname = "rundata"

  # A copy needs no guest additions or NFS, and keeps each side's binaries and results apart.
  config.vm.synced_folder ".", "/vagrant", type: "rsync",
    rsync__exclude: ["/bin/", "/dist/", "/.tools/", "/results/"]

  ["virtualbox", "libvirt"].each do |name|
    config.vm.provider name do |machine|
      machine.cpus = CORES
      machine.memory = MEMORY_MIB
    end
  end

  # Vagrant's public registry is closing. Ubuntu serves a box by itself, but only for VirtualBox on x86.
  config.vm.provider "virtualbox" do |_, override|
    next unless CHOSEN_BOX.empty?

    if ARM
      override.vm.box = "bento/debian-12"
    else
      override.vm.box = "ubuntu-22.04"
      override.vm.box_url = "https://cloud-images.ubuntu.com/jammy/current/jammy-server-cloudimg-amd64-vagrant.box"
    end
  end

  config.vm.provision "shell", inline: <<~SHELL
    set -e
    /vagrant/scripts/setup.sh
    /vagrant/scripts/setup/start-engine.sh vagrant
    chown -R vagrant: /vagrant
  SHELL
end
