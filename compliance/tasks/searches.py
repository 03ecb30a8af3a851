from compliance.people import searching
from ledger import jobs


@jobs.periodic(60)
def expire_searches() -> None:
    searching.expire()
