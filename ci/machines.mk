# Runs on other machines and other nights. Each is slow or needs root, so none is part of the tests.

.PHONY: nightly slurm-test second-system

nightly: ## Run the nightly workflow's steps here; NIGHTLY_TOOLCHAINS="gcc clang" picks some
	@ci/nightly rehearse

slurm-test: all ## Run the Slurm scripts on a private Slurm of one node (as root)
	@RCEC=$(BUILD)/rcec ci/slurm/try

second-system: all ## Compare this system with a fresh Debian one (as root)
	@ci/install-packages second-system
	@RCEC=$(BUILD)/rcec ci/second-system results/reference/second-system
