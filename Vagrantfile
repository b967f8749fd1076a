# A Linux machine for the testbed: vagrant up && vagrant ssh -c 'make -C /vagrant testbed'

CORES = 2
MEMORY_MIB = 8192

Vagrant.configure("2") do |config|
  config.vm.box = "debian/bookworm64"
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

  config.vm.provision "shell", inline: <<~SHELL
    set -e
    /vagrant/scripts/setup.sh
    /vagrant/scripts/setup/start-engine.sh vagrant
    chown -R vagrant: /vagrant
  SHELL
end
