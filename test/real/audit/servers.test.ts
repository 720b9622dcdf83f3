import { expect, test } from 'vitest';
import { realToolPath } from '../../../scripts/real-tools/cache.ts';
import { auditJson } from '../../support/list-server.ts';
import { kubernetesMcpServer, offlineKubeconfig } from '../../support/offline-kubernetes.ts';

async function audit(...args) {
  const { servers } = await auditJson(['--timeout', '120', ...args], { env: offlineKubeconfig() });

  return servers[0];
}

function toolsWith({ findings }, rule) {
  return findings.filter((finding) => finding.rule === rule).map(({ tool }) => tool);
}

test('kubernetes-mcp-server goes from 20 tools to 14, with no switch given', async () => {
  const server = await audit('--', kubernetesMcpServer);

  expect(server).toMatchObject({ tool_count: 20, read_only: { tool_count: 14, write_tools: [] } });
  expect(toolsWith(server, 'exposes-credentials')).toEqual(['configuration_view']);
});

test("kubernetes-mcp-server's Helm values are closed, until --fix-schemas opens them", async () => {
  const command = [kubernetesMcpServer, '--toolsets', 'helm'];

  expect(toolsWith(await audit('--', ...command), 'closed-object')).toEqual(['helm_install']);
  expect(toolsWith(await audit('--fix-schemas', '--', ...command), 'closed-object')).toEqual([]);
});

test('mcp-server-kubernetes goes from 23 tools to 8, and its Helm values are closed', async () => {
  const server = await audit('--', realToolPath('mcp-server-kubernetes'));

  expect(server).toMatchObject({ tool_count: 23, read_only: { tool_count: 8 } });
  expect(toolsWith(server, 'closed-object')).toEqual(
    expect.arrayContaining(['install_helm_chart', 'upgrade_helm_chart']),
  );
});

test("kubectl-mcp-server's read-only mode keeps its whole list", async () => {
  const server = await audit('--', realToolPath('kubectl-mcp-server'), 'serve', '--transport', 'stdio');

  expect(server.tool_count).toBeGreaterThan(200);
  expect(server.read_only.tool_count).toBe(server.tool_count);
  expect(toolsWith(server, 'write-in-read-only')).toContain('uninstall_helm_chart');
});
