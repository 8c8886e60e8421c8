"""A skirt in tiers, each of which is drafted as a skirt of its own."""

from garment_core.brief import Brief
from garment_core.panel import Part, Ring
from garment_core.parts.circle_skirts import draft_circle_skirt, draft_high_low_skirt
from garment_core.parts.hip_yoke import MIN_SKIRT_LENGTH_CM, Waistline
from garment_core.parts.skirts import SkirtSection, draft_gathered_skirt, draft_pencil_skirt

TIER_DRAFTERS = {
    "PencilSkirt": draft_pencil_skirt,
    "Skirt2": draft_gathered_skirt,
    "SkirtCircle": draft_circle_skirt,
    "AsymmSkirtCircle": draft_high_low_skirt,
}
MAX_TIER_GIRTH_CM = 2500.0
MIN_BASE_BELOW_HIPS_CM = 2.0


def draft_tiered_skirt(brief: Brief, section: SkirtSection) -> Part:
    """Return a base skirt that ends below the hips, with tiers of equal depth sewn below it."""
    options, waistline = brief.design.levels_skirt, section.waistline
    hip_to_hem = section.length - waistline.hip_depth
    tier_depth = brief.limit(
        "levels-skirt.num_levels",
        (1 - options.base_length_frac) * hip_to_hem / options.num_levels,
        "to leave each tier deep enough to sew",
        low=MIN_SKIRT_LENGTH_CM,
        quantity="the depth of each tier",
    )
    base_below_hips = max(options.base_length_frac * hip_to_hem, MIN_BASE_BELOW_HIPS_CM)
    base = SkirtSection(
        waistline, waistline.hip_depth + base_below_hips, is_complete=False, is_lowest=False
    )
    skirt = TIER_DRAFTERS[options.base](brief, base)
    level = waistline.level - base.length
    for tier_index in range(options.num_levels):
        assert skirt.bottom
        tier = SkirtSection(
            _compute_tier_top(brief, skirt.bottom, level),
            tier_depth,
            tier_index,
            is_complete=False,
            is_lowest=tier_index == options.num_levels - 1,
        )
        skirt = skirt.join_lower_part(TIER_DRAFTERS[options.level](brief, tier))
        level -= tier_depth
    return skirt


def _compute_tier_top(brief: Brief, upper_hem: Ring, level: float) -> Waistline:
    """Return the top line of a tier that is gathered to `upper_hem` at `level`."""
    design, body, options = brief.design, brief.body, brief.design.levels_skirt
    # As in GarmentCode, a rise below 1 draws each tier in towards the girth of the hips.
    rise = design.skirt.rise if options.level == "Skirt2" else design.flare_skirt.rise

    def compute_length(hip_length: float, upper_length: float) -> float:
        return hip_length + rise * (options.level_ruffle * upper_length - hip_length)

    front_length = compute_length(body.hips - body.hip_back_width, upper_hem.front.length)
    back_length = compute_length(body.hip_back_width, upper_hem.back.length)
    girth = brief.limit(
        "levels-skirt.level_ruffle",
        front_length + back_length,
        "to bound the cloth",
        high=MAX_TIER_GIRTH_CM,
        quantity="the girth of a tier",
    )
    scale = girth / (front_length + back_length)
    return Waistline(level, 0, scale * front_length, scale * back_length)
