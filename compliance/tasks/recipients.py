from compliance.recipients import delivery
from ledger import jobs


@jobs.periodic(2)
def send_notices() -> None:
    delivery.send_due()
