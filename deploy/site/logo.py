"""A site's logo, for what the office prints and mails."""

from PIL import Image, ImageOps

from deploy.site.folder import Site

LARGEST_PX = 800


def logo_of(site: Site) -> Image.Image | None:
    """In RGBA, without a transparent margin. A logo that cannot be read must not cost a badge or an invitation."""
    if not site.settings.logo:
        return None
    try:
        with Image.open(site.folder / site.settings.logo, formats=["PNG", "JPEG"]) as picture:
            picture.thumbnail((LARGEST_PX, LARGEST_PX))
            logo = ImageOps.exif_transpose(picture).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return logo.crop(drawn) if (drawn := logo.getbbox()) else None
