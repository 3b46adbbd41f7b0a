"""Command prefixes that put a program on a machine unlike this one."""
import subprocess

WITHOUT_RSEQ = ["env", "GLIBC_TUNABLES=glibc.pthread.rseq=0"]
CLOCK_SOURCES = "/sys/devices/system/clocksource/clocksource0/available_clocksource"


def after_mounting(test, mount):
    """Runs in a mount namespace of its own. Skips the test where that is not allowed."""
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'{mount} && exec "$@"', "sh"]
    trial = subprocess.run([*prefix, "true"], capture_output=True, text=True, check=False)
    if trial.returncode:
        test.skipTest(f"no mount namespace: {trial.stderr.strip()}")
    return prefix


def without_cycle_counter(test):
    return after_mounting(test, f"mount --bind /dev/null {CLOCK_SOURCES}")
