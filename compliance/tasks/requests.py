from compliance.requests import closing
from ledger import jobs


@jobs.periodic(3600)
def expire_request_records() -> None:
    closing.expire_records()
