"""Measuring a print's repeat as one or two plane waves, from the spectrum of the observed texels.

A wave is a complex number: its direction, times its frequency in cycles a centimeter, on the panels
face up. Folds bend the lines of a print, so each wave's phase is tracked locally.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage
from skimage.restoration import unwrap_phase

from schemas.texture import has_min_angle
from sim_core.rendering.uv_atlas import UVChart
from vision_core.texture import colors
from vision_core.texture.back_projection import AtlasObservation

# The polar spectrum has logarithmic bins of period, and linear bins of angle over half a turn.
MIN_PERIOD_CM = 0.7
MAX_PERIOD_CM = 24.0
PERIOD_BIN_COUNT = 72
ANGLE_BIN_COUNT = 60
MIN_FFT_SIZE_CM = 100
PHASE_BIN_COUNT = 8  # in one wave


@dataclass(frozen=True)
class RepeatConfig:
    """Set by inspection."""

    min_chart_area_cm2: float = 25.0
    high_pass_sigma_cm: float = 7.0
    min_demodulation_sigma_cm: float = 0.8
    demodulation_sigma_periods: float = 0.6
    spectrum_sigma_bins: tuple[float, float] = (1.3, 1.6)  # period and angle
    background_period_bins: int = 25  # of the median filter that a peak must exceed
    peak_radius_bins: tuple[int, int] = (3, 4)
    # A second wave must be this strong, this far in angle, and this near in period:
    min_second_peak_fraction: float = 0.16
    min_second_angle_bins: float = ANGLE_BIN_COUNT / 4.5
    max_second_period_bins: float = PERIOD_BIN_COUNT / 4
    min_crossing_degrees: float = 21.0  # after refinement
    grain_tolerance_degrees: float = 9.0  # A smaller slant comes from the drape, not the fabric.
    # The longest repeats that are tried, for stripes and for crossing waves:
    max_stripe_repeat_cm: float = 100.0
    max_crossing_wave_count: int = 3
    min_crossing_repeat_count: float = 1.7  # that must be in view
    min_variance_gain: float = 0.12  # of all variance, which a longer repeat must explain
    clear_strength: float = 0.35
    clear_contrast: float = 6.0


REPEAT = RepeatConfig()


@dataclass(frozen=True)
class Repeat:
    waves: tuple[complex, ...]  # one for stripes, and two for checks or dots
    counts: tuple[int, ...]  # of each wave's cycles in one repeat
    strength: float  # their fraction of the spectrum's energy
    contrast: float  # their amplitude, in CIELAB

    @property
    def periods(self) -> list[float]:
        """The repeat's length along each wave, in centimeters."""
        return [count / abs(wave) for wave, count in zip(self.waves, self.counts, strict=True)]

    @property
    def angles(self) -> list[float]:
        """The angles of the lines, in degrees counterclockwise from horizontal."""
        return [float(np.degrees(np.angle(wave)) + 90) % 180 for wave in self.waves]


class ChartSignal:
    """The variation of one chart's colors along `color_axis`, cropped to its reliable texels."""

    def __init__(
        self, observation: AtlasObservation, chart: UVChart, color_axis: np.ndarray
    ) -> None:
        slices = chart.texel_slices
        (box,) = ndimage.find_objects(observation.reliable[slices].astype(int))
        self.chart = chart
        self.texels_per_cm = observation.atlas.texels_per_cm
        self.mask = observation.reliable[slices][box]
        self.lab = observation.lab[slices][box]
        self.unshaded_lab = observation.unshaded_lab[slices][box]
        taper = ndimage.uniform_filter(
            self.mask.astype(np.float32), round(self.texels_per_cm), mode="constant"
        )
        self.weights = self.mask * taper * observation.view_quality[slices][box]
        intensities = self.lab @ color_axis
        sigma = REPEAT.high_pass_sigma_cm * self.texels_per_cm
        local_means = colors.compute_weighted_blur(intensities, self.mask, sigma)
        self.values = (intensities - local_means) * self.weights
        rows, columns = np.indices(self.mask.shape) + 0.5
        corner_cm = observation.atlas.to_panel_point(chart, box[0].start, box[1].start)
        self.points_cm = corner_cm + (columns - 1j * rows) / self.texels_per_cm

    def compute_carrier_phase(self, wave: complex) -> np.ndarray:
        """Return the phase in cycles of the undistorted `wave` at each texel."""
        return (self.points_cm * wave.conjugate()).real

    def demodulate_wave(self, wave: complex) -> np.ndarray:
        """Return the local complex amplitude at each texel, relative to the undistorted `wave`."""
        carrier = np.exp(-2j * np.pi * self.compute_carrier_phase(wave)).astype(np.complex64)
        sigma_cm = max(
            REPEAT.min_demodulation_sigma_cm, REPEAT.demodulation_sigma_periods / abs(wave)
        )
        return ndimage.gaussian_filter(
            self.values * carrier, self.texels_per_cm * sigma_cm, mode="constant", truncate=2.5
        )

    def compute_phase(self, wave: complex) -> tuple[np.ndarray, np.ndarray]:
        """Return the unwrapped phase in cycles, and the amplitude, of `wave` at each texel."""
        amplitudes = self.demodulate_wave(wave)
        phase_offsets = unwrap_phase(np.angle(amplitudes), rng=0) / (2 * np.pi)
        return self.compute_carrier_phase(wave) + phase_offsets, np.abs(amplitudes)


def is_clear_repeat(repeat: Repeat | None) -> bool:
    if repeat is None:
        return False
    return repeat.strength > REPEAT.clear_strength and repeat.contrast > REPEAT.clear_contrast


def snap_to_grain(wave: complex) -> complex:
    """Return `wave` rotated onto the nearest axis, if it is within the tolerance of that."""
    axis = 1j ** round(np.angle(wave) / (np.pi / 2))
    is_near_axis = abs(np.angle(wave / axis)) < np.radians(REPEAT.grain_tolerance_degrees)
    return abs(wave) * axis if is_near_axis else wave


def extract_signals(observation: AtlasObservation, charts: Sequence[UVChart]) -> list[ChartSignal]:
    """Return the signals along the principal color axis, the best observed of `charts` first."""
    areas = [observation.measure_area_cm2(observation.reliable[c.texel_slices]) for c in charts]
    order = np.argsort(areas)[::-1].tolist()
    charts = [charts[index] for index in order if areas[index] > REPEAT.min_chart_area_cm2]
    if not charts:
        return []
    lab = observation.lab[observation.reliable & observation.get_chart_mask(charts)]
    _, eigenvectors = np.linalg.eigh(np.cov(colors.subsample_values(lab).T))
    color_axis = eigenvectors[:, -1].astype(np.float32)
    return [ChartSignal(observation, chart, color_axis) for chart in charts]


def measure_repeat(observation: AtlasObservation, charts: Sequence[UVChart]) -> Repeat | None:
    """Return the strongest wave and any that crosses it, or None if too little was observed."""
    signals = extract_signals(observation, charts)
    if not signals:
        return None
    total_weight = sum((signal.weights**2).sum() for signal in signals)
    spectrum = np.sum([_compute_polar_spectrum(signal) for signal in signals], 0) / total_weight
    peaks = _find_spectrum_peaks(spectrum)
    power = sum(_sum_peak_energy(spectrum, *peak) for peak in peaks)
    waves = [_refine_wave(signals, _to_wave(*peak)) for peak in peaks]
    first_wave = snap_to_grain(waves[0])
    if not has_min_angle(first_wave, snap_to_grain(waves[-1]), REPEAT.min_crossing_degrees):
        waves = waves[:1]
    return Repeat(
        waves=tuple(waves),
        counts=tuple(_count_waves_per_repeat(signals[0], wave, len(waves) == 1) for wave in waves),
        strength=float(power / (spectrum.sum() + 1e-9)),
        contrast=float(2 * power) ** 0.5,
    )


def _compute_polar_spectrum(signal: ChartSignal) -> np.ndarray:
    """Return the energy (PERIOD_BIN_COUNT, ANGLE_BIN_COUNT) of `signal`."""
    min_size = round(MIN_FFT_SIZE_CM * signal.texels_per_cm)
    shape = [fft.next_fast_len(max(size, min_size)) for size in signal.mask.shape]
    power = 2 * np.abs(fft.rfft2(signal.values, shape)) ** 2 / np.prod(shape)
    frequencies = fft.rfftfreq(shape[1]) - 1j * fft.fftfreq(shape[0])[:, None]
    waves = signal.texels_per_cm * frequencies + 1e-9
    log_periods = -np.log(np.abs(waves) * MIN_PERIOD_CM) / np.log(MAX_PERIOD_CM / MIN_PERIOD_CM)
    in_range = (log_periods >= 0) & (log_periods < 1)
    period_bins = (log_periods[in_range] * PERIOD_BIN_COUNT).astype(int)
    angles = np.angle(waves[in_range]) / np.pi * ANGLE_BIN_COUNT % ANGLE_BIN_COUNT
    cells = period_bins * ANGLE_BIN_COUNT + angles.astype(int) % ANGLE_BIN_COUNT
    energy = np.bincount(cells, power[in_range], PERIOD_BIN_COUNT * ANGLE_BIN_COUNT)
    return energy.reshape(PERIOD_BIN_COUNT, ANGLE_BIN_COUNT)


def _find_spectrum_peaks(spectrum: np.ndarray) -> list[tuple[np.intp, ...]]:
    """Return the period and angle bins of the highest peak, and of any second one across it."""
    smooth = ndimage.gaussian_filter(
        spectrum, REPEAT.spectrum_sigma_bins, mode=("constant", "wrap")
    )
    # Folds and edges spread over all periods, where a repeat stands out at one.
    background = ndimage.median_filter(smooth, (REPEAT.background_period_bins, 1), mode="nearest")
    prominence = smooth - background
    period_bin, angle_bin = np.unravel_index(prominence.argmax(), prominence.shape)
    half_range = ANGLE_BIN_COUNT / 2
    angle_offsets = (np.arange(ANGLE_BIN_COUNT) - angle_bin + half_range) % ANGLE_BIN_COUNT
    is_across = np.abs(angle_offsets - half_range) > REPEAT.min_second_angle_bins
    is_near = np.abs(np.arange(PERIOD_BIN_COUNT) - period_bin) < REPEAT.max_second_period_bins
    candidates = np.where(is_near[:, None] & is_across, prominence, 0)
    peaks: list[tuple[np.intp, ...]] = [(period_bin, angle_bin)]
    if candidates.max() > REPEAT.min_second_peak_fraction * prominence.max():
        peaks.append(np.unravel_index(candidates.argmax(), prominence.shape))
    return peaks


def _sum_peak_energy(spectrum: np.ndarray, period_bin: np.intp, angle_bin: np.intp) -> float:
    period_radius, angle_radius = REPEAT.peak_radius_bins
    periods = slice(max(period_bin - period_radius, 0), period_bin + period_radius + 1)
    return np.roll(spectrum, angle_radius - angle_bin, 1)[periods, : 2 * angle_radius + 1].sum()


def _to_wave(period_bin: np.intp, angle_bin: np.intp) -> complex:
    """Return the wave at the center of a bin of the polar spectrum."""
    exponent = (period_bin + 0.5) / PERIOD_BIN_COUNT
    period_cm = MIN_PERIOD_CM * (MAX_PERIOD_CM / MIN_PERIOD_CM) ** exponent
    return np.exp(1j * np.pi * (angle_bin + 0.5) / ANGLE_BIN_COUNT) / period_cm


def _refine_wave(signals: Sequence[ChartSignal], wave: complex) -> complex:
    """Return `wave` corrected twice by the mean gradient of its phase, by up to a fifth each."""
    for _ in range(2):
        rightward = upward = 0
        for signal in signals:
            amplitudes = signal.demodulate_wave(wave)
            rightward += (amplitudes[:, 1:] * amplitudes[:, :-1].conj() * signal.mask[:, 1:]).sum()
            upward += (amplitudes[:-1] * amplitudes[1:].conj() * signal.mask[:-1]).sum()
        gradient = complex(np.angle(rightward), np.angle(upward))
        correction = gradient * signals[0].texels_per_cm / (2 * np.pi)
        wave += correction / max(1, 5 * abs(correction / wave))
    return complex(wave)


def _count_waves_per_repeat(signal: ChartSignal, wave: complex, is_stripe: bool) -> int:
    """Return the cycles of `wave` in one repeat, which may hold several different stripes.

    Stripes that never recur repeat after all those that were observed.
    """
    phases = signal.compute_phase(wave)[0][signal.mask]
    cycle_count = np.ptp(np.quantile(phases, (0.01, 0.99)))
    if is_stripe:
        max_count = min(round(cycle_count), int(REPEAT.max_stripe_repeat_cm * abs(wave)))
    else:
        fitting_count = int(cycle_count / REPEAT.min_crossing_repeat_count)
        max_count = min(REPEAT.max_crossing_wave_count, fitting_count)
    phases = colors.subsample_values(phases)
    lab = colors.subsample_values(signal.unshaded_lab[signal.mask])

    def compute_residual_variance(count: int) -> float:
        bins = (phases % count * PHASE_BIN_COUNT).astype(int)
        means = colors.compute_bin_sums(bins, lab)[bins] / np.bincount(bins)[bins, None]
        return float((lab - means).var(0).sum())

    counts = range(1, max(max_count, 1) + 1)
    variances = np.array([compute_residual_variance(count) for count in counts])
    is_acceptable = variances <= variances.min() + REPEAT.min_variance_gain * lab.var(0).sum()
    return counts[int(np.argmax(is_acceptable))]
