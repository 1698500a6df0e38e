from foundation.jobs.runner import handles
from governance.calibration import rates
from governance.digest import sending


@handles("digest")
def digest() -> dict[str, int]:
    return {"recipients": sending.queue_digests()}


@handles("send_digest")
def send_digest(user_id: str) -> dict[str, int]:
    return {"digests_sent": int(sending.send_digest(user_id))}


@handles("calibrate")
def calibrate() -> dict[str, int]:
    return rates.calibrate()
