from dataclasses import replace
from datetime import UTC, datetime, timedelta

from deploy.console.erasures import Erasures
from deploy.office import forgetting, front
from deploy.site.folder import open_site

NOW = datetime(2027, 1, 4, 9, tzinfo=UTC)


def test_an_erasure_is_noticed_once_and_expiry_is_not(tmp_path):
    site = replace(open_site(None), state=tmp_path)
    with front.opened(site) as log:
        log.check_in("Old Timer", "Tom Bell", "tom", "", None, NOW - timedelta(days=31))
        ana = log.check_in("Ana Ruiz", "Tom Bell", "tom", "", None, NOW)
    erasures = Erasures(site)
    assert not erasures.happened(NOW)
    forgetting.expire(site, NOW)
    assert not erasures.happened(NOW)
    forgetting.erase_visits(site, [ana])
    assert [erasures.happened(NOW), erasures.happened(NOW)] == [True, False]
